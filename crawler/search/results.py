"""What a search gives back. Text is plain: spans say where it matched, and the caller does the marking."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from crawler.model.records import Record

Span = tuple[int, int]  # offsets in characters, the end excluded
Reranker = Callable[[str, Sequence[Record], Sequence[float]], Sequence[float]]


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    url: str
    title: str
    snippet: str
    score: float
    title_spans: tuple[Span, ...]
    snippet_spans: tuple[Span, ...]
    site: str
    published: str | None
    lang: str | None
    page_type: str | None
    category: str | None
    duplicates: int  # copies collapsed into this hit
    attached_to: str | None = None  # for a file, its page
    file_name: str | None = None


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    hits: tuple[Hit, ...]
    total: int
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
    suggestion: str | None = None
    expansions: dict[str, list[str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Cluster:
    label: str  # empty for the hits that fit no group
    hits: tuple[Hit, ...]
