"""From matches to hits: duplicates collapsed, the user's re-ranker applied, snippets cut."""

from collections.abc import Sequence
from typing import NamedTuple

from crawler.errors import BadInputError
from crawler.model.records import Record
from crawler.search.clauses import Clause
from crawler.search.entries import host_name_of, template_fields
from crawler.search.index import Index, Match
from crawler.search.results import Hit, Reranker
from crawler.search.snippets import Marks, snippet
from crawler.search.source import Source, is_gone
from crawler.text.terms import TermMaker
from crawler.text.western import stem_language

DEEPEST_HIT = 1000
_FEWEST_MATCHES = 60
_ALIKE = 0.9  # of the best score; a footer or a longer URL moves a score by less
_MOST_MATCHES = 10_000  # OpenSearch's own limit


class Ranked(NamedTuple):
    id: str
    score: float
    duplicates: int


def collapsed(index: Index, clause: Clause, wanted: int, by_date: bool = False) -> tuple[list[Ranked], int]:
    """The best `wanted` groups of duplicates, and the number of matches less the copies seen."""
    limit = max(2 * wanted, _FEWEST_MATCHES)
    while True:
        matches = index.search(clause, limit, by_date=by_date)
        groups: dict[int, list[Match]] = {}
        for match in matches.best:
            groups.setdefault(match.group, []).append(match)
        if len(groups) >= wanted or len(matches.best) >= min(matches.total, _MOST_MATCHES):
            break
        limit = min(limit * 5, _MOST_MATCHES)
    ranked = [Ranked(_shown(group).id, group[0].score, len(group) - 1) for group in groups.values()]
    return ranked[:wanted], matches.total - len(matches.best) + len(groups)


def _shown(group: list[Match]) -> Match:
    """The page that matches best, which is the original where they match alike."""
    return min(group, key=lambda match: (match.score < _ALIKE * group[0].score, match.copy))


class Records:
    """Reads each record once for one question. Pages that left the store since they were indexed drop out."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._read: dict[str, Record | None] = {}

    def of(self, ranked: Sequence[Ranked]) -> list[tuple[Ranked, Record]]:
        if missing := [entry.id for entry in ranked if entry.id not in self._read]:
            self._read |= dict.fromkeys(missing)
            self._read |= {r["id"]: r for r in self._source.records(missing) if not is_gone(r)}
        return [(entry, record) for entry in ranked if (record := self._read[entry.id])]


def reranked(
    query: str, ranked: list[Ranked], depth: int, records: Records, reranker: Reranker
) -> list[Ranked]:
    """`ranked` with its first `depth` scored again. A fixed depth keeps pages of hits from overlapping."""
    if not (best := records.of(ranked[:depth])):
        return ranked
    scores = list(reranker(query, [record for _, record in best], [entry.score for entry, _ in best]))
    if len(scores) != len(best):
        raise BadInputError(f"the re-ranker gave {len(scores)} scores for {len(best)} pages")
    rescored = [entry._replace(score=float(score)) for (entry, _), score in zip(best, scores, strict=True)]
    return sorted(rescored, key=lambda entry: -entry.score) + ranked[depth:]


def make_hit(entry: Ranked, record: Record, marks: Marks, maker: TermMaker) -> Hit:
    stem_of = maker.stems(stem_language(record.get("lang")))
    title = " ".join((record.get("title") or "").split())
    text = snippet(record.get("text") or "", marks, stem_of)
    spans = marks.spans(text, stem_of)
    if not spans and (fields := template_fields(record)):
        listed = snippet("\n".join(f"{name}: {value}" for name, value in fields.items()), marks, stem_of)
        if found := marks.spans(listed, stem_of):
            text, spans = listed, found
    return Hit(
        id=entry.id,
        url=record["url"],
        title=title,
        snippet=text,
        score=entry.score,
        title_spans=marks.spans(title, stem_of),
        snippet_spans=spans,
        site=host_name_of(record),
        published=record.get("published"),
        lang=record.get("lang"),
        page_type=record.get("page_type"),
        category=record.get("category"),
        duplicates=entry.duplicates,
        attached_to=record.get("attached_to"),
        file_name=record.get("file_name"),
    )
