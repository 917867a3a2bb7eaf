"""The front door of search."""

import shutil
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Literal, Self

from crawler.config.settings import Config
from crawler.errors import BadInputError, check_type
from crawler.search.answers import Answers, Filters, Request
from crawler.search.completion import complete
from crawler.search.folder import Folder, plug_in
from crawler.search.index import Index, State, WritesRefusedError
from crawler.search.indexer import Indexer, Progress
from crawler.search.query_log import delete_log, log_query
from crawler.search.ranking import DEEPEST_HIT
from crawler.search.results import Cluster, Hit, Reranker, Results
from crawler.search.source import Source
from crawler.search.vocabulary import Vocabulary
from crawler.text import Analyser

BEHIND = "The index is still catching up with the crawl, so some pages may be missing"

FilterValues = Mapping[str, str | Sequence[str] | None]


class Searcher:
    """Searches one crawl. Every question first brings the index up to date. Threads may share a searcher.

    `wait` caps the seconds spent on catching up; past it, the answer comes from what is indexed.
    `progress` is told how many records have been read, while catching up.
    """

    def __init__(
        self,
        source: Source,
        *,
        analyser: type[Analyser] | None = None,
        reranker: Reranker | None = None,
        log: bool | None = None,
        wait: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._source = source
        self._folder = Folder(source.data_dir, source.name, analyser)
        self._reranker = reranker or plug_in("SEARCH_RERANKER")
        self._log = _log_setting() if log is None else log
        self._wait = wait
        self._index = _open_index(source, self._folder)
        self._indexer = Indexer(source, self._index, self._folder, progress)
        self._latest: tuple[object, Answers] | None = None

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        filters: FilterValues | None = None,
        sort: Literal["relevance", "date"] = "relevance",
        facets: bool = False,
    ) -> Results:
        """One page of hits. `filters` maps site, type, category, lang or date to one value or more."""
        started = time.perf_counter()
        _check_range(limit, offset)
        if sort not in ("relevance", "date"):
            raise BadInputError(f"cannot sort by {sort!r}: use relevance or date")
        answers, notes = self._answers()
        results = answers.search(
            Request(_clean(query), _frozen(filters), limit, offset, sort == "date", facets)
        )
        if self._log and offset == 0:
            log_query(self._folder.log, results.query, results.total, time.perf_counter() - started)
        return replace(results, notes=(*results.notes, *notes)) if notes else results

    def matching(self, query: str) -> list[str]:
        """The ids of all pages that match, however many, newest first."""
        return self._answers_for(self._indexer.catch_up()).matching(_clean(query))

    def clusters(self, query: str, *, filters: FilterValues | None = None) -> list[Cluster]:
        """The best hits, in groups under the word that each group shares."""
        return list(self._answers()[0].clusters(_clean(query), _frozen(filters)))

    def similar(self, page: str, limit: int = 10) -> list[Hit]:
        """Pages on the subject of `page`, a URL or a record's id, without its duplicates."""
        _check_range(limit)
        return self._answers()[0].similar(_clean(page), limit)

    def suggest(self, query: str) -> str | None:
        """The query with its typos and wrong homophones put right, or None."""
        return self._answers()[0].suggest(_clean(query))

    def complete(self, typed: str, limit: int = 10) -> list[str]:
        """`typed` with its last word or phone number finished, likeliest first."""
        _check_range(limit)
        return complete(_clean(typed), limit, self._answers()[0].vocabulary)

    def update(self) -> int:
        """Catch up with the store, however long it takes, and give the number of pages indexed."""
        return self._answers_for(self._indexer.catch_up()).vocabulary.pages

    def rebuild(self, compact: bool | None = None) -> int:
        """Index everything anew. A compact index has no phrases; None keeps the present kind."""
        return self._answers_for(self._indexer.rebuild(compact)).vocabulary.pages

    def follow(self, stop: threading.Event | None = None) -> None:
        """Index changes as they are stored, until `stop` is set."""
        self._indexer.follow(stop or threading.Event())

    def drop(self, *, keep_log: bool = False) -> None:
        """Delete the index and the query log. The user's dictionary, lexicon and abbreviations stay."""
        self._indexer.drop()
        shutil.rmtree(self._folder.index, ignore_errors=True)  # one from before SEARCH_URL was set
        if not keep_log:
            delete_log(self._folder.log)

    def close(self) -> None:
        self._latest = None
        self._index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _answers(self) -> tuple[Answers, list[str]]:
        """With notes on what the index lacks."""
        try:
            state = self._indexer.catch_up(self._wait)
            notes = [BEHIND] if state.behind else []
        except WritesRefusedError as error:
            if (saved := self._index.state()) is None:
                raise
            state, notes = saved, [f"New pages are missing, because {error}"]
        count, example = self._index.incomplete
        if count:
            such_as = "".join(f", such as {record['url']}" for record in self._source.records([example]))
            notes.append(
                f"The index took {count} page{'s' * (count > 1)} only in part or not at all{such_as}"
            )
        return self._answers_for(state), notes

    def _answers_for(self, state: State) -> Answers:
        maker, abbreviations = self._indexer.maker(), self._folder.abbreviations()
        standing = self._source.standing()
        key = (state.build, state.generation, maker, abbreviations, standing, date.today())
        latest = self._latest
        if latest is None or latest[0] != key:
            vocabulary = Vocabulary(self._index, maker, state.compact, standing)
            latest = self._latest = (key, Answers(self._source, vocabulary, abbreviations, self._reranker))
        return latest[1]


def _open_index(source: Source, folder: Folder) -> Index:
    if url := Config.load().text("SEARCH_URL"):
        from crawler.search.opensearch_index import OpenSearchIndex

        writer = f"{socket.gethostname()}:{folder.path.resolve()}"
        return OpenSearchIndex(url, source, writer)
    from crawler.search.tantivy_index import TantivyIndex

    return TantivyIndex(folder.index)


def _log_setting() -> bool:
    config = Config.load()
    return config.get("SEARCH_LOG") is None or config.flag("SEARCH_LOG")


def _check_range(limit: int, offset: int = 0) -> None:
    check_type("limit", limit, int, "a whole number")
    check_type("offset", offset, int, "a whole number")
    if limit < 1 or offset < 0 or limit + offset > DEEPEST_HIT:
        raise BadInputError(f"only hits 1 to {DEEPEST_HIT} can be listed")


def _clean(text: Any) -> str:
    """Bytes that a shell could not decode arrive as lone surrogates, which no back end takes."""
    check_type("a query or a filter", text, str, "text")
    return str(text).encode(errors="replace").decode()


def _frozen(filters: FilterValues | None) -> Filters:
    check_type("filters", filters, Mapping | None, "a dict")
    return tuple(
        (name, tuple(map(_clean, value if isinstance(value, list | tuple | set) else [value])))
        for name, value in sorted((filters or {}).items())
        if value
    )
