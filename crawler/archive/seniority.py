"""Which of several copies is the original. It follows from the pages, and not from the order of their fetching."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime

from crawler.archive.duplicates import Rank, likeness_of
from crawler.archive.snapshots import load_downloads
from crawler.dedup.provenance import says_it_is_reprinted, source_links
from crawler.runs.keys import Keys
from crawler.store.base import Row, Store
from crawler.store.schema import FINGERPRINTS, PAGES

_FIELDS = (
    "url",
    "title",
    "canonical",
    "published",
    "depth",
    "encoding",
    "content_type",
    "_snapshot",
    "_header",
)
_SNAPSHOTS_AT_ONCE = 20
_UNDATED = "9999"


class Seniority:
    """The original ranks lowest: the fewest signs of being a copy, then the earliest date, run, time and depth."""

    def __init__(self, store: Store, crawl: str) -> None:
        self._store = store
        self._keys = Keys.load(store, crawl)
        self._ranks: dict[str, Rank] = {}

    def rank(self, row: Row) -> Rank:
        """Takes a row of FINGERPRINTS."""
        self.load([row])
        return self._ranks[row["_id"]]

    def load(self, rows: Sequence[Row]) -> None:
        rows = [row for row in rows if row["_id"] not in self._ranks]
        pages = self._store.get(PAGES, [row["_id"] for row in rows], _FIELDS)
        html = [page for page in pages.values() if "html" in (page.get("content_type") or "")]
        for start in range(0, len(rows), _SNAPSHOTS_AT_ONCE):
            batch = {row["_id"]: row for row in rows[start : start + _SNAPSHOTS_AT_ONCE]}
            downloads = load_downloads(self._store, [page for page in html if page["_id"] in batch])
            for key, row in batch.items():
                page = pages.get(key, {})
                signs = self._signs(row, page, downloads[key].body if key in downloads else b"")
                day = (page.get("published") or _UNDATED)[:10]
                self._ranks[key] = (
                    signs,
                    day,
                    row["since"],
                    _instant(page.get("published") or ""),
                    page.get("depth") or 0,
                    len(row["url"]),
                    row["url"],
                )

    def _signs(self, row: Row, page: Row, body: bytes) -> int:
        markup = body.decode(page.get("encoding") or "utf-8", "replace")
        return (
            2 * self._names_a_twin(row, [page["canonical"]] if page.get("canonical") else [])
            + 2 * self._names_a_twin(row, source_links(markup, row["url"]))
            + says_it_is_reprinted(page.get("title") or "", markup)
        )

    def _names_a_twin(self, row: Row, urls: Sequence[str]) -> bool:
        """A canonical that names the home page, or a source that is a table of figures, is no sign."""
        others = self._store.get(FINGERPRINTS, set(map(self._keys.id_of, urls)) - {row["_id"]})
        return any(likeness_of(row, other) for other in others.values())


def _instant(published: str) -> float:
    """A page that gives no time of day comes after those that do."""
    try:
        moment = datetime.fromisoformat(published if len(published) > 10 else "")
    except ValueError:
        return math.inf
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
