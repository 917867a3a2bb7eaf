"""A query as every back end can run it: exact terms, with all analysis done."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Term:
    field: str
    text: str
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Phrase:
    """Two or more tokens in a row."""

    field: str
    tokens: tuple[str, ...]
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Days:
    """Pages dated from `first` to `last`, both included and written as yyyymmdd."""

    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Best:
    """Matches where any choice does, and scores as the best of them."""

    choices: tuple["Clause", ...]


@dataclass(frozen=True, slots=True)
class Bool:
    """Scores add up. With no `must` and no `only`, one `should` has to match; so `Bool()` matches nothing."""

    must: tuple["Clause", ...] = ()
    should: tuple["Clause", ...] = ()
    only: tuple["Clause", ...] = ()  # like `must`, but adds no score
    never: tuple["Clause", ...] = ()


@dataclass(frozen=True, slots=True)
class Everything:
    pass


Clause = Term | Phrase | Days | Best | Bool | Everything


def any_of(clauses: Iterable[Clause]) -> Clause:
    distinct = tuple(dict.fromkeys(clauses))
    return distinct[0] if len(distinct) == 1 else Bool(should=distinct)


def all_of(clauses: Iterable[Clause]) -> Clause:
    distinct = tuple(dict.fromkeys(clauses))
    return distinct[0] if len(distinct) == 1 else Bool(must=distinct)


def best_of(clauses: Iterable[Clause]) -> Clause:
    distinct = tuple(dict.fromkeys(clauses))
    return Best(distinct) if len(distinct) > 1 else any_of(distinct)
