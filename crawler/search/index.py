"""The one interface of the back ends, and the fields that both hold."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from crawler.errors import UnavailableError
from crawler.search.clauses import Clause

# Raise it when fields or analysis change. An index is derived data: one of another format is rebuilt.
FORMAT = 2

# Each zone of a page has two fields, `<zone>_words` and `<zone>_sequence`: see crawler.text.terms.
ZONES = ("title", "text", "keywords", "fields")
FACETS = ("site", "type", "category", "lang", "date")
LABELS = "labels"  # exact values to filter by, as `name=value`
NAMES = "names"  # see crawler.search.names


class WritesRefusedError(UnavailableError):
    """The index takes no pages now, but can still be searched."""


@dataclass(frozen=True, slots=True)
class State:
    """What an index was built from and how far it has come. It is saved after the pages it speaks of."""

    format: int
    identity: str
    analysis: str
    compact: bool
    build: str  # new with each rebuild
    generation: int = 0  # rises whenever a search could give another answer
    cursor: str | None = None
    behind: bool = True
    followed: bool = False

    @classmethod
    def read(cls, saved: Any) -> "State | None":
        try:
            return cls(**saved)
        except TypeError:
            return None


@dataclass(frozen=True, slots=True)
class Entry:
    """One page, analysed."""

    id: str
    digest: int  # of everything indexed, so that a page delivered again costs nothing
    group: int  # shared by an original and its duplicates
    copy: bool
    lift: float  # multiplies the score; at least 1
    day: int | None
    texts: dict[str, str]  # field -> terms with spaces between
    values: dict[str, list[str]]  # the facets, LABELS and NAMES


class Match(NamedTuple):
    id: str
    score: float
    group: int
    copy: bool


class Matches(NamedTuple):
    best: list[Match]
    total: int


class Index(ABC):
    """Any thread may read. The caller sees to it that one thread of one process a machine writes."""

    incomplete: tuple[int, str] = (0, "")
    """How many pages the back end would not take whole, and the id of one, as of the last `state` or `commit`."""

    @abstractmethod
    def state(self) -> State | None:
        """The saved state, if there is a usable one. Later reads see at least what it speaks of."""

    @abstractmethod
    def search(self, clause: Clause, limit: int, *, by_date: bool = False) -> Matches:
        """The best matches by BM25 times lift, or the newest."""

    def every(self, clause: Clause) -> list[str]:
        """The ids of all matches, newest first."""
        return [match.id for match in self.search(clause, self.count(clause) + 1, by_date=True).best]

    @abstractmethod
    def count(self, clause: Clause) -> int: ...

    @abstractmethod
    def facets(self, clause: Clause, names: Sequence[str], limit: int) -> dict[str, dict[str, int]]:
        """The commonest values of each facet among the matches, commonest first."""

    @abstractmethod
    def frequencies(self, words: Sequence[str]) -> list[int]:
        """About how many pages have each Chinese word or unstemmed Western word."""

    @abstractmethod
    def words(self, prefix: str, limit: int) -> list[str]:
        """The commonest such words that start with `prefix`. Words of deleted pages may linger."""

    @abstractmethod
    def names(self, prefix: str, limit: int) -> dict[str, int]:
        """The commonest NAMES that start with `prefix`, with counts. Those of deleted pages may linger."""

    def claim(self) -> bool:
        """Become, or stay, the writer among machines. False if another machine is."""
        return True

    @abstractmethod
    def release(self) -> None:
        """Stop being the writer. What was not committed may be lost."""

    @abstractmethod
    def reset(self, state: State) -> None:
        """Start an empty index, whatever condition the old one is in."""

    @abstractmethod
    def digests(self, ids: Sequence[str]) -> dict[str, int]:
        """The digests of those of `ids` that were committed."""

    @abstractmethod
    def write(self, entries: Sequence[Entry], removed: Sequence[str]) -> None: ...

    @abstractmethod
    def commit(self, state: State) -> None:
        """Make the writes durable and visible, then save `state`."""

    @abstractmethod
    def drop(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...
