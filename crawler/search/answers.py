"""Answers from one generation of an index. A new generation gets a new `Answers`, so no cache goes stale."""

from functools import lru_cache, partial
from typing import NamedTuple

from crawler.errors import BadInputError
from crawler.model.records import Record
from crawler.search import nearness, topics
from crawler.search.clauses import Bool, Clause, Everything, Term, any_of
from crawler.search.entries import group_label, url_label
from crawler.search.filters import filter_clause
from crawler.search.index import FACETS, LABELS
from crawler.search.matcher import whole_words
from crawler.search.planner import Planner
from crawler.search.ranking import Ranked, Records, collapsed, make_hit, reranked
from crawler.search.results import Cluster, Hit, Reranker, Results
from crawler.search.snippets import Marks
from crawler.search.source import Source
from crawler.search.spelling import suggest
from crawler.search.syntax import Parsed, parse
from crawler.search.vocabulary import Vocabulary
from crawler.text import fold

_CACHED = 512
_FACET_VALUES = 20
_CLUSTERED = 60
_NEAR = 20
_RERANKED = 50

Filters = tuple[tuple[str, tuple[str, ...]], ...]


class Request(NamedTuple):
    query: str
    filters: Filters
    limit: int
    offset: int
    by_date: bool
    facets: bool


class Answers:
    def __init__(
        self,
        source: Source,
        vocabulary: Vocabulary,
        abbreviations: dict[str, list[str]],
        reranker: Reranker | None,
    ) -> None:
        self._source = source
        self._index = vocabulary.index
        self._reranker = reranker
        self.vocabulary = vocabulary
        self._abbreviations = abbreviations
        self.search = lru_cache(_CACHED)(self._search)
        self.clusters = lru_cache(_CACHED // 8)(self._clusters)

    def suggest(self, query: str) -> str | None:
        return self._suggest(query, parse(query, self.vocabulary.has_field))

    def matching(self, query: str) -> list[str]:
        """Nothing ranks these, so a plain word has to be there whole."""
        node = whole_words(parse(query, self.vocabulary.has_field).node)
        return self._index.every(Planner(self.vocabulary, self._abbreviations, guess=False).plan(node))

    def similar(self, page: str, limit: int) -> list[Hit]:
        records = Records(self._source)
        id_ = page
        if "://" in page and (matches := self._index.search(filter_clause("url", page), 1).best):
            id_ = matches[0].id
        if not (found := records.of([Ranked(id_, 0, 0)])):
            raise BadInputError(f"the crawl has no page {page}")
        record = found[0][1]
        family = [url_label(record.get("duplicate_of") or record["url"]), group_label(record)]
        clause = Bool(
            must=(topics.like(record, self.vocabulary),), never=tuple(Term(LABELS, f) for f in family)
        )
        return list(self._hits(records.of(collapsed(self._index, clause, limit)[0]), Marks()))

    def _search(self, request: Request) -> Results:
        query, end = request.query, request.offset + request.limit
        parsed, planner, clause = self._plan(query, request.filters)
        depth = _RERANKED if self._reranker else _NEAR
        ranked, total = collapsed(self._index, clause, max(end, depth), request.by_date)
        records = Records(self._source)
        if planner.neighbours and not request.by_date:
            ranked = reranked(query, ranked, _NEAR, records, partial(nearness.rerank, planner.neighbours))
        if self._reranker and not request.by_date:
            ranked = reranked(query, ranked, _RERANKED, records, self._reranker)
        return Results(
            query=query,
            hits=self._hits(records.of(ranked[request.offset : end]), planner.marks),
            total=total,
            facets=self._facets(clause, planner) if request.facets else {},
            suggestion=None if request.offset else self._suggest(query, parsed),
            expansions=planner.expansions,
            notes=(*filter(None, [parsed.problem]), *planner.notes),
        )

    def _facets(self, clause: Clause, planner: Planner) -> dict[str, dict[str, int]]:
        facets = self._index.facets(clause, FACETS, _FACET_VALUES)
        watched = {
            name: self._index.count(Bool(only=(clause, planner.filter("category", name))))
            for name, _ in self.vocabulary.standing.watches
        }
        categories = facets["category"] | {name: count for name, count in watched.items() if count}
        return facets | {"category": dict(sorted(categories.items(), key=lambda item: -item[1]))}

    def _suggest(self, query: str, parsed: Parsed) -> str | None:
        # A word on the user's own list is no slip.
        parts = [
            part for part in parsed.parts if fold(query[part.start : part.end]) not in self._abbreviations
        ]
        return suggest(query, parts, self.vocabulary)

    def _clusters(self, query: str, filters: Filters) -> tuple[Cluster, ...]:
        _, planner, clause = self._plan(query, filters)
        best = Records(self._source).of(collapsed(self._index, clause, _CLUSTERED)[0])
        hits = self._hits(best, planner.marks)
        groups = topics.group([record for _, record in best], planner.marks, self.vocabulary)
        return tuple(Cluster(label, tuple(hits[at] for at in members)) for label, members in groups)

    def _plan(self, query: str, filters: Filters) -> tuple[Parsed, Planner, Clause]:
        parsed = parse(query, self.vocabulary.has_field)
        planner = Planner(self.vocabulary, self._abbreviations)
        only = tuple(any_of(planner.filter(name, value) for value in values) for name, values in filters)
        clause = Everything() if only and not query.strip() else planner.plan(parsed.node)
        return parsed, planner, Bool(must=(clause,), only=only) if only else clause

    def _hits(self, found: list[tuple[Ranked, Record]], marks: Marks) -> tuple[Hit, ...]:
        return tuple(make_hit(entry, record, marks, self.vocabulary.maker) for entry, record in found)
