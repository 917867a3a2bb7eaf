"""`crawler.Crawl`: a crawl's stored pages, from Python."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from crawler.archive.deletion import delete_crawl, delete_pages, renew_identity
from crawler.archive.retention import Retention, clean_up
from crawler.archive.selection import Selection, Since, select, with_snapshots
from crawler.config.options import crawl_name
from crawler.config.settings import Config
from crawler.errors import BadInputError, check_type
from crawler.model.records import Record, record_of
from crawler.reports.history import diff_of, history_of
from crawler.reports.mirrors import mirrors_of
from crawler.reports.status import status_of
from crawler.reports.why import explain
from crawler.runs.backends import Backends
from crawler.runs.control import existing_run, finished_run
from crawler.runs.run import Run
from crawler.store.base import Row
from crawler.store.schema import PAGES, WATCHES

if TYPE_CHECKING:
    from crawler.search import Hit, Searcher
    from crawler.search.source import Standing


class PageRecord(dict[str, Any]):
    """A record. Its fields read as keys or as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Crawl:
    """A crawl's stored pages. `Crawl.open` makes one."""

    def __init__(self, _backends: Backends | None = None, _name: str = "default", /) -> None:
        if not isinstance(_backends, Backends):
            raise BadInputError("a crawl is opened by Crawl.open(name)")
        self._backends = _backends
        self.name = crawl_name(_name)
        existing_run(_backends, self.name)

    @classmethod
    def open(cls, name: str = "default") -> Self:
        """Reads the same settings as the commands. Raises CrawlerError if there is no such crawl."""
        check_type("a crawl's name", name, str, "text")
        backends = Backends(Config.load())
        try:
            return cls(backends, name)
        except BaseException:
            backends.close()
            raise

    def close(self) -> None:
        self._close_searcher()
        self._backends.close()

    def _close_searcher(self) -> None:
        if searcher := self.__dict__.pop("_searcher", None):
            searcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _run(self) -> Run:
        return existing_run(self._backends, self.name)

    def pages(
        self,
        *,
        changes: bool = False,
        since: Since | None = None,
        unique: bool = False,
        site: str | None = None,
        snapshots: bool = False,
        match: str | None = None,
        query: str | None = None,
    ) -> Iterator[PageRecord]:
        """Every current record, streamed.

        `changes`: only the last run's new, changed and gone pages. `since`: those after this run or time.
        `unique`: no duplicates. `site`: only this host and its `www.` twin.
        `snapshots`: with the downloaded body as `snapshot`, and its Content-Type as `snapshot_type`.
        `match`: only URLs that match this regular expression. `query`: only what a search finds, newest first.
        """
        return self._pages(Selection(changes, since, unique, site, match, query), snapshots)

    def chunks(self, size: int, **selection: Any) -> Iterator[PageRecord]:
        """The pages' Markdown in pieces of up to `size` characters. It selects as `pages` does.

        With `changes` or `since`, only the chunks that are `new`, and the ids of those that are `gone`.
        """
        if unknown := selection.keys() - {one.name for one in fields(Selection)}:
            raise BadInputError(f"chunks takes no {min(unknown)}")
        return self._chunks(size, Selection(**selection))

    def _rows(self, selection: Selection) -> Iterator[Row]:
        return select(
            self._backends.store, self._run, selection, lambda query: self._searcher.matching(query)
        )

    def _pages(self, selection: Selection, snapshots: bool = False) -> Iterator[PageRecord]:
        rows = self._rows(selection)
        return map(
            PageRecord, with_snapshots(self._backends.store, rows) if snapshots else map(record_of, rows)
        )

    def _chunks(self, size: int, selection: Selection) -> Iterator[PageRecord]:
        from crawler.archive.chunks import chunk_changes
        from crawler.export.chunks import check_size, chunks_of

        check_size(size)
        rows = self._rows(selection)
        if selection.is_of_changes:
            return map(PageRecord, chunk_changes(self._backends.store, rows, size, selection.mark(self._run)))
        return (PageRecord(chunk) for row in rows for chunk in chunks_of(row, size))

    def history(self, url: str, *, text: bool = False) -> list[dict[str, Any]]:
        """What `crawler history --json` prints; without `text`, less each version's text and fields."""
        check_type("url", url, str, "text")
        return history_of(self._backends.store, self.name, url, text)

    def diff(self, url: str, old: int | None = None, new: int | None = None) -> dict[str, Any]:
        """What `crawler diff --json` prints."""
        check_type("url", url, str, "text")
        return diff_of(self._backends.store, self.name, url, old, new)

    def mirrors(self, min_share: float = 0.0) -> list[dict[str, Any]]:
        """What `crawler mirrors --json` prints."""
        return mirrors_of(self._backends.store, self.name, min_share)

    def reprocess(
        self, extractor: str | None = None, progress: Callable[[int], object] | None = None
    ) -> dict[str, Any]:
        """Extracts the pages again from their snapshots, and returns the counts."""
        from crawler.archive.reprocess import reprocess
        from crawler.parser.batch import parser_pool

        with parser_pool(self._backends.config) as read_all:
            return reprocess(self._backends, self.name, extractor, read_all, progress)

    def clean(self, keep_versions: int | None = None, keep_days: float | None = None) -> dict[str, int]:
        """Removes what the retention settings, or these, do not keep. Returns the counts."""
        keep = Retention.of(self._backends.config, keep_versions, keep_days)
        finished_run(self._backends, self.name)
        removed = clean_up(
            self._backends.store, self.name, keep, lambda: finished_run(self._backends, self.name)
        )
        if any(removed.values()):
            self._backends.store.compact()
        return removed

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        filters: Mapping[str, str | Sequence[str]] | None = None,
        sort: Literal["relevance", "date"] = "relevance",
    ) -> list["Hit"]:
        """Ranked hits. `filters` maps site, type, category, lang or date to one value or more."""
        return list(self._searcher.search(query, limit, offset=offset, filters=filters, sort=sort).hits)

    @cached_property
    def _searcher(self) -> "Searcher":
        from crawler.search import Searcher

        return Searcher(CrawlSource(self._backends, self.name))

    def status(self) -> dict[str, Any]:
        """What `crawler status --json` prints."""
        return status_of(self._backends, self._run)

    def why(self, url: str) -> dict[str, Any]:
        """What `crawler why --json` prints."""
        check_type("url", url, str, "text")
        return explain(self._backends, self._run, url)

    def cancel(self) -> None:
        """Ends the unfinished run, and keeps its pages. It returns when the run has ended."""
        from crawler.keeper.cancel import cancel_run

        cancel_run(self._backends, self.name)

    def delete(self, *, site: str | None = None, match: str | None = None) -> int | None:
        """Stops the crawl's workers and removes all its data, and gives the disk space back.

        With `site` or `match`, which select as in `pages`, it removes only those pages, and returns their number.
        """
        from crawler.search.folder import remove_leftovers

        count = None
        if site is None and match is None:
            # First, so that a failure leaves a crawl to delete again; and last, in case a follower refilled it.
            self._searcher.drop()
            delete_crawl(self._backends, self.name)
            self._searcher.drop()
            remove_leftovers(self._backends.config.data_dir, self.name)
            self._backends.frontier.compact()
        else:
            selection = Selection(site=site, match=match)
            if any(typed is not None and not typed.strip() for typed in (site, match)):
                raise BadInputError("an empty site or match would delete every page")
            takes = selection.url_test()
            self._forget_index()
            count = delete_pages(self._backends, self.name, takes)
            self._forget_index()
        self._backends.store.compact()
        return count

    def _forget_index(self) -> None:
        finished_run(self._backends, self.name)
        self._searcher.drop(keep_log=True)
        self._close_searcher()
        renew_identity(self._backends, self.name)


class CrawlSource:
    """A crawl as the search index follows it. It is a `search.Source`."""

    def __init__(self, backends: Backends, name: str) -> None:
        self._backends = backends
        self.name = crawl_name(name)
        self.data_dir = backends.config.data_dir
        existing_run(backends, self.name)

    @property
    def identity(self) -> str:
        return existing_run(self._backends, self.name).identity

    def standing(self) -> "Standing":
        from crawler.search.source import Standing

        rows = self._backends.store.scan(WATCHES, {"crawl": self.name}, fields=["name", "query"])
        watches = tuple((row["name"], row["query"]) for row in rows if row["query"])
        return Standing(existing_run(self._backends, self.name).number, watches)

    def changes(self, cursor: str | None, limit: int) -> tuple[list[Record], str, bool]:
        rows, cursor, more = self._backends.store.changes(PAGES, self.name, cursor, limit)
        marks = ("_change", "_changed_run")
        return [record_of(row) | {name: row[name] for name in marks} for row in rows], cursor, more

    def records(self, ids: Sequence[str]) -> list[Record]:
        rows = self._backends.store.get(PAGES, ids)
        return [record_of(rows[key]) for key in ids if key in rows and rows[key]["crawl"] == self.name]
