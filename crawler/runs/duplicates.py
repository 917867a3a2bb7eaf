"""Marks exact copies. The first page to claim a content hash is the original, whichever worker it is on."""

from collections.abc import Sequence

from crawler.records import Record
from crawler.runs.active import ActiveRun
from crawler.store.schema import HASHES
from crawler.urls import digest


def mark_duplicates(run: ActiveRun, records: Sequence[Record]) -> None:
    # Pages with no text have nothing in common.
    claims = [
        (digest(run.crawl, record["content_hash"]), record) for record in records if record["text"].strip()
    ]
    run.store.add(
        HASHES, [{"_id": key, "crawl": run.crawl, "page": r["id"], "url": r["url"]} for key, r in claims]
    )
    originals = run.store.get(HASHES, [key for key, _ in claims])
    for key, record in claims:
        original = originals.get(key)
        record["duplicate_of"] = original["url"] if original and original["page"] != record["id"] else None
