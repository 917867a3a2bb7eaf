"""Snapshots as a WARC 1.1 file. Of the HTTP headers only Content-Type was kept, so the rest are made up to fit."""

import json
from collections.abc import Iterable, Iterator
from http.client import responses
from io import BytesIO
from typing import IO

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
            headers = [("Content-Type", content_type), ("Content-Length", str(len(body)))]
            line = f"{status} {responses.get(status, 'OK')}"
            kind, details = "response", {"http_headers": StatusAndHeaders(line, headers, "HTTP/1.1")}
        date = {"WARC-Date": record["changed_at"].replace("+00:00", "Z")}
        writer.write_record(
            writer.create_warc_record(
                record["url"], kind, BytesIO(body), len(body), warc_headers_dict=date, **details
            )
        )


def _with_parts(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        yield record
        if record["change"] != "gone":
            yield from ({**record, **part} for part in record.get("later_parts", ()))
