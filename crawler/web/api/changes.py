"""A crawl's changes as a stream that a program follows from a cursor."""

import asyncio
import base64
import json
import time
import zlib
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from starlette.responses import StreamingResponse

from crawler.archive.selection import is_after
from crawler.errors import BadInputError
from crawler.export import json_line
from crawler.export.columns import picker
from crawler.model.records import record_of
from crawler.runs.run import Run
from crawler.store.schema import PAGES
from crawler.web.api.shapes import PickedColumns, refuse_unknown
from crawler.web.service import Current, Served

router = APIRouter(tags=["pages"])

_BATCH = 100
_POLL_SECONDS = 0.25
_LONGEST_CURSOR = 12_000


@router.get(
    "/crawls/{crawl}/changes",
    response_class=Response,
    responses={200: {"content": {"application/x-ndjson": {}}}},
    dependencies=[Depends(refuse_unknown)],
)
def stream_changes(
    service: Served,
    run: Current,
    cursor: Annotated[
        str, Query(max_length=_LONGEST_CURSOR, description="From a line of the last stream.")
    ] = "",
    columns: PickedColumns = "",
    wait: Annotated[float, Query(ge=0, le=3600, description="Seconds to stay open for more.")] = 0,
) -> Response:
    """JSON lines. Each has a `cursor` to go on from, and each but the last a `page` that is new, changed or gone."""
    pick, start = picker(columns), _unpacked(cursor, run)

    async def lines() -> AsyncIterator[bytes]:
        place, mark = start
        deadline = time.monotonic() + wait
        while True:
            # Read first: every change of a run that has ended by now is in the log already.
            current = await asyncio.to_thread(service.run, run.crawl)
            rows, after, more = await asyncio.to_thread(
                service.store.changes, PAGES, run.crawl, place, _BATCH
            )
            changed = [row for row in rows if is_after(row, mark)]
            before, place = _packed(run, place, mark), after
            mark = mark if more else current.number - current.running
            reached = _packed(run, place, mark)
            for row in changed:
                page = pick(record_of(row) | {"change": row["_change"]})
                yield json_line({"cursor": reached if row is changed[-1] else before, "page": page})
            if not more and time.monotonic() >= deadline:
                yield json_line({"cursor": reached})
                return
            await asyncio.sleep(0 if more else _POLL_SECONDS)

    return StreamingResponse(lines(), media_type="application/x-ndjson")


def _packed(run: Run, place: str | None, mark: int) -> str:
    """A place in the log, and the last run whose changes have all been sent. The log has unchanged pages too."""
    if place and len(place) > _LONGEST_CURSOR / 2:
        # Without the list of what it has just delivered, MongoDB's log only repeats those rows.
        place = json.dumps([json.loads(place)[0], {}])
    data = json.dumps([run.identity, place, mark]).encode()
    return base64.urlsafe_b64encode(zlib.crc32(data).to_bytes(4) + data).decode().rstrip("=")


def _unpacked(cursor: str, run: Run) -> tuple[str | None, int]:
    if not cursor:
        return None, 0
    try:
        data = base64.urlsafe_b64decode(f"{cursor}==")
        if data[:4] != zlib.crc32(data[4:]).to_bytes(4):
            raise ValueError
        identity, place, mark = json.loads(data[4:])
    except ValueError:
        raise BadInputError("bad cursor: send one that this route gave, or none") from None
    if identity != run.identity:
        raise BadInputError(
            "the cursor is of another crawl, or of one that was deleted: start again without one"
        )
    return place, mark
