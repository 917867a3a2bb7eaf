"""Extracts stored pages again from their snapshots. No page counts as changed for it, then or in the next run."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from crawler.archive.articles import read_again
from crawler.archive.originals import correct_marks, enrol
from crawler.archive.snapshots import load_downloads
from crawler.archive.versions import with_content
from crawler.config.options import Options
from crawler.html.relative_dates import resolve_date
from crawler.model.records import Record
from crawler.model.urls import host_of
from crawler.model.visits import ODD_RESPONSE, Outcome
from crawler.parser.batch import ReadAll
from crawler.parser.reading import Download, Reading, Rules
from crawler.runs.backends import Backends
from crawler.runs.control import finished_run
from crawler.runs.rules import rules_key, rules_of
from crawler.runs.templates import CrawlTemplates
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES, VERSIONS, VISITS

_BATCH = 50
_EXAMPLES = 10
_REPROCESSED = "reprocessed"
"""As `_reading`: the next run, if its text differs, reads the snapshot its own way before it calls that a change."""


def reprocess(
    backends: Backends,
    crawl: str,
    extractor: str | None,
    read_all: ReadAll,
    progress: Callable[[int], object] | None = None,
    takes: Callable[[str], bool] = lambda _: True,
) -> dict[str, Any]:
    """Only the pages whose URLs it `takes`. It can be stopped anywhere, and repeated."""
    store, work = backends.store, _Reprocessor(backends, crawl, extractor, read_all)
    for rows in store.batches(PAGES, {"crawl": crawl}, _BATCH):
        work.redo_pages([row for row in rows if takes(row["url"])])
        if progress:
            progress(work.counts["pages"])
    # Or the difference between two versions would show the extractors' too.
    for rows in store.batches(VERSIONS, {"crawl": crawl}, _BATCH):
        work.redo_versions([row for row in rows if takes(row["url"])])
    correct_marks(store, crawl)
    return {**work.counts, "failures": work.failures}


class _Reprocessor:
    def __init__(self, backends: Backends, crawl: str, extractor: str | None, read_all: ReadAll) -> None:
        self._backends, self._store, self._crawl, self._read_all = backends, backends.store, crawl, read_all
        given = finished_run(backends, crawl).options
        self._options = Options.parse(given | ({"extractor": extractor} if extractor else {}))
        self._templates = CrawlTemplates(self._store, crawl)
        self.counts = Counter(dict.fromkeys(("pages", "updated", "failed", "skipped"), 0))
        self.failures: list[dict[str, str | None]] = []

    def _rules(self, url: str) -> Rules:
        template = self._templates.for_url(url)
        return rules_of(self._options, host_of(url), self._backends.config, template)

    def _read(self, rows: Sequence[Row]) -> list[tuple[Row, Reading]]:
        joined = [(row, read_again(self._store, row, self._read_each)) for row in rows if row.get("_series")]
        # The snapshot of an earlier version holds only the first of its parts.
        rows = [row for row in rows if not row.get("_series") and len(row.get("parts") or ()) < 2]
        downloads = load_downloads(self._store, rows)
        rows = [row for row in rows if row["_id"] in downloads]
        readings = self._read_each([downloads[row["_id"]] for row in rows])
        return [*zip(rows, readings, strict=True), *((row, whole) for row, whole in joined if whole)]

    def _read_each(self, downloads: Sequence[Download]) -> list[Reading]:
        readings = self._read_all([(download, self._rules(download.url)) for download in downloads])
        finished_run(self._backends, self._crawl)
        return readings

    def redo_pages(self, rows: Sequence[Row]) -> None:
        # A list's rows were read by the recipe of their step, or by a browser, and no snapshot gives them again.
        read = self._read([row for row in rows if row.get("extractor") != "list"])
        _keep_results(self._store, read)
        self.counts.update(pages=len(rows), skipped=len(rows) - len(read))
        updated: list[tuple[Row, Record]] = []
        for row, reading in read:
            if reading.outcome != Outcome.STORED:
                self.counts["failed"] += 1
                if len(self.failures) < _EXAMPLES:
                    self.failures.append({"url": row["url"], "detail": reading.detail or reading.outcome})
            elif changes := _differences(row, reading.content):
                updated.append((row, changes | {"_reading": _REPROCESSED}))
        self.counts["updated"] += len(updated)
        enrol(self._store, [row for row, changes in updated if "content_hash" in changes])
        for run in {row["_run"] for row, _ in updated}:
            batch = {row["_id"]: changes for row, changes in updated if row["_run"] == run}
            self._store.update(PAGES, batch, {"_run": run})
        # Only a run that reads the page again queues its attachments.
        unread = dict.fromkeys(("etag", "last_modified", "body"))
        self._store.update(
            VISITS, {row["_id"]: unread for row, changes in updated if changes.get("attachments")}
        )
        # A visit's links and its count for drift follow from the template too, and only a run renews those.
        self._keep_validators(
            [
                row
                for row, reading in read
                if reading.outcome == Outcome.STORED
                and reading.content["next_page"] == row["next_page"]
                and not self._templates.for_url(row["url"])
            ]
        )

    def _keep_validators(self, rows: Sequence[Row]) -> None:
        """A run with these rules need not download the pages again, and nor does one with the old ones."""
        visits = self._store.get(VISITS, [row["_id"] for row in rows], ["reading"])
        changes = {}
        for row in rows:
            known = visits.get(row["_id"], {}).get("reading", "").split()
            if known and (key := rules_key(self._rules(row["url"]))) != known[-1]:
                changes[row["_id"]] = {"reading": " ".join(dict.fromkeys([known[0], key]))}
        self._store.update(VISITS, changes)

    def redo_versions(self, rows: Sequence[Row]) -> None:
        redone = [
            with_content(row, reading.content)
            for row, reading in self._read([row for row in rows if row.get("extractor") != "list"])
            if reading.outcome == Outcome.STORED
        ]
        self._store.put(VERSIONS, redone)


def _differences(row: Row, content: Record) -> Record:
    if row.get("attachments") is not None:
        content = content | {"attachments": row["attachments"]}  # Fetching them has corrected the list.
    if row.get("attached_to"):
        content = {name: value for name, value in content.items() if name not in ("title", "published")}
        content["published"] = None
    if odd := [warning for warning in row.get("warnings") or () if warning.startswith(ODD_RESPONSE)]:
        content = content | {"warnings": [*content["warnings"], *odd]}
    if (written := content.get("_dateline")) and not content["published"] and not row["published"]:
        taken = datetime.fromisoformat(row["changed_at"])  # when the snapshot was
        content = content | {"published": resolve_date(written, taken, content["lang"])}
    # The URL is the crawl's, and so is a date that came from a feed, a list's row or the time of fetching.
    kept = {"url", "_dateline", *([] if content["published"] else ["published"])}
    return {name: value for name, value in content.items() if name not in kept and value != row.get(name)}


def _keep_results(store: Store, read: Sequence[tuple[Row, Reading]]) -> None:
    """For pages that are read again from their snapshots: what only their query could tell of them stays."""
    paged = {row["_id"]: (row, reading) for row, reading in read if row.get("type") in ("form", "next_page")}
    for key, visit in store.get(VISITS, paged, ["request"]).items():
        row, reading = paged[key]
        if (query := visit.get("request", {}).get("query")) and reading.content:
            values = {name: [value] for name, value in query.get("values", {}).items()}
            reading.content |= {"fields": values | reading.content["fields"], "page_type": row["page_type"]}
            if not (reading.filled and reading.content["records"]):
                reading.content["records"] = row["records"]
