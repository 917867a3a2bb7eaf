"""Answers that would destroy a stored page. They wait here until the run has seen the rest of their host.

A row holds the visit and the record that would have been written. It counts only while the page's own visit has the
row's stamp and says that it is held. `keeper.held` judges the rows.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import replace

from crawler.archive.pages import Capture
from crawler.archive.snapshots import attach_snapshots, load_downloads
from crawler.model.records import Record
from crawler.model.suspicion import Suspicion
from crawler.model.urls import host_of
from crawler.model.visits import Visit
from crawler.parser.reading import Download
from crawler.store.base import Row, Store
from crawler.store.schema import HELD
from crawler.util.compression import compress, decompress

HeldPage = tuple[Capture, Record]


def hold(store: Store, answers: Sequence[tuple[Visit, Suspicion, HeldPage | None]]) -> None:
    rows, bodies = [], []
    for visit, suspicion, page in answers:
        stored = visit.to_stored() | {"data": b64encode(visit.data or b"").decode()}
        marks = page and (page[0].reads_as_before, page[0].is_dated, page[0].file)
        data = json.dumps([stored, page and page[1], marks], default=str)
        row = {
            "_id": visit.id,
            "_stamp": visit.stamp,
            "crawl": visit.crawl,
            "run": visit.run,
            "url": visit.url,
        }
        row |= {"host": host_of(visit.url), "suspicion": list(suspicion), "data": compress(data.encode())}
        rows.append(row)
        if page:
            row["content_type"] = page[1]["content_type"]
            bodies.append((page[0].download, row))
    if rows:
        attach_snapshots(store, answers[0][0].crawl, bodies)
        store.put(HELD, rows)


def unpacked(store: Store, rows: Sequence[Row]) -> list[tuple[Visit, HeldPage | None]]:
    downloads, found = load_downloads(store, rows), list[tuple[Visit, HeldPage | None]]()
    for row in rows:
        stored, record, marks = json.loads(decompress(row["data"]))
        visit = replace(Visit.from_stored(stored), data=b64decode(stored["data"]) or None)
        download = downloads.get(visit.id) or Download(visit.url, b"", None, "")
        found.append(
            (
                visit,
                record and (Capture(visit.id, visit.stamp, download, visit.reading, *marks), record),
            )
        )
    return found
