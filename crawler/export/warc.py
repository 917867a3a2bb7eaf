"""Snapshots as a WARC 1.1 file."""

import json
import re
from collections.abc import Iterable, Iterator
from http.client import responses
from io import BytesIO
from typing import IO
from urllib.parse import quote

from crawler import __version__
from crawler.errors import missing_extra
from crawler.model.records import Record
from crawler.util.redact import one_line

_METADATA = ("change", "status", "version", "fetched_at", "title", "duplicate_of")


def write_warc(records: Iterable[Record], file: IO[bytes], gzip: bool) -> None:
    """A `response` for each page or part; for one that is gone or has no snapshot, a `metadata` record."""
    try:
        from warcio import StatusAndHeaders, WARCWriter
    except ImportError:
        raise missing_extra("WARC export", "warc") from None
    writer = WARCWriter(file, gzip=gzip, warc_version="1.1")
    about = {"software": f"siftnet/{__version__}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("", about))
    for record in _with_parts(records):
        body, status = record["snapshot"], record["status"]
        if body is None or record["change"] == "gone":
            body = json.dumps({name: record[name] for name in _METADATA}, ensure_ascii=False).encode()
            kind, details = "metadata", {"warc_content_type": "application/json"}
        else:
            content_type = one_line(record["snapshot_type"] or record["content_type"] or "text/html")
            # A rendered page is kept in UTF-8, whatever its response said.
            sent = [pair for pair in record.get("snapshot_headers", ()) if pair[0].lower() != "content-type"]
            headers = [(name, _ascii(value)) for name, value in (("Content-Type", content_type), *sent)]
            headers.append(("Content-Length", str(len(body))))
            line = f"{status} {responses.get(status, 'OK')}"
            kind, details = "response", {"http_headers": StatusAndHeaders(line, headers, "HTTP/1.1")}
        date = {"WARC-Date": record["changed_at"].replace("+00:00", "Z")}
        writer.write_record(
            writer.create_warc_record(
                record["url"], kind, BytesIO(body), len(body), warc_headers_dict=date, **details
            )
        )


def _ascii(value: str) -> str:
    """Each character stands for one byte. warcio writes only ASCII, and browsers read a file's name either way."""
    return re.sub(r"[^ -~]", lambda found: quote(found[0], encoding="latin-1", errors="replace"), value)


def _with_parts(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        yield record
        if record["change"] != "gone":
            yield from ({**record, **part} for part in record.get("later_parts", ()))
