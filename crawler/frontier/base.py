"""The frontier's contract.

1. An admitted entry is in exactly one of: ready, delayed, leased. Admitted minus retired is their number.
2. Every call can be repeated. Every change to a lease checks its token.
3. A lease with a turn is granted only while its host has a free slot and its delay has passed. With a delay, the
   host then waits for that lease's `sent` report, so a slow worker cannot bunch requests. Turns are common to
   all runs.
4. Under a depth limit, the frontier keeps each key's best depth. An offer that improves it is admitted again,
   marked `shallower`.
5. A host's entries go by rank. But once it has failed twice in a row they go at random, until it answers, so that
   a few broken pages at the head of its queue cannot take every turn.
6. A run that the frontier does not hold raises `RunLostError`; it never looks finished.

All calls block, are safe from any thread, and raise `UnavailableError` while the back end is. An error that
waiting cannot cure is a plain `CrawlerError`.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from crawler.frontier.values import HostProgress, Lease, Offer, Plan, Progress, Report, Settlement
from crawler.model.entries import Entry
from crawler.util.formats import check_format

FORMAT = 1
"""Of the keys, tables and notes. docs/formats.md says what needs a new one."""
HOST_MEMORY_SECONDS = 86_400
"""How long a host's state outlives its last turn."""


class Step(NamedTuple):
    """One call of the board's method of that name."""

    action: Literal["get", "put", "claim", "remove"]
    name: str
    value: str | None = None
    seconds: float | None = None


class Board(ABC):
    """Small named notes that all workers see: robots.txt files, locks, markers."""

    @abstractmethod
    def get(self, name: str) -> str | None: ...

    @abstractmethod
    def put(self, name: str, value: str, seconds: float | None = None) -> None: ...

    @abstractmethod
    def claim(self, name: str, value: str, seconds: float | None = None) -> str:
        """Puts the note unless it has another value, and returns the value that stands."""

    @abstractmethod
    def remove(self, name: str, value: str | None = None) -> None:
        """With `value`, only if the note still has it."""

    @abstractmethod
    def apply(self, steps: Sequence[Step]) -> list[str | None]:
        """Takes the steps in one round trip, those of one name in order. Returns what each get and claim found."""

    @abstractmethod
    def names(self, prefix: str) -> list[str]:
        """May be slow: not for use while crawling."""


class Frontier(ABC):
    board: Board
    location: str
    """Where it is, for people, without secrets."""

    def check_format(self) -> None:
        """Each back end calls it when it is opened."""
        found = self.board.get("format") or self.board.claim("format", str(FORMAT))
        check_format(self.location, int(found), FORMAT)

    def identity(self) -> str:
        """Differs between frontiers, and changes when one is emptied."""
        return self.board.claim("identity", secrets.token_hex(8))

    @abstractmethod
    def begin(self, plan: Plan, *, keep: bool = False) -> str:
        """Opens the run for offers but not for leases, and returns a ticket. Without `keep`, it starts empty."""

    @abstractmethod
    def seal(self, plan: Plan, ticket: str) -> bool:
        """Makes the run ready, unless it was lost or begun again since the ticket was given."""

    @abstractmethod
    def drop(self, run: str) -> None: ...

    @abstractmethod
    def offer(self, plan: Plan, offers: Sequence[Offer]) -> int:
        """Returns how many were admitted. When full, raises `FrontierFullError` unless all are forced."""

    @abstractmethod
    def restore(self, plan: Plan, done: Sequence[tuple[Entry, str, bool]]) -> None:
        """Marks entries as seen and retired, each with its tally and whether budgets count it."""

    @abstractmethod
    def has_seen(self, plan: Plan, entry: Entry) -> bool: ...

    @abstractmethod
    def best_depths(self, plan: Plan, entries: Sequence[Entry]) -> list[int]:
        """For each entry, the least depth it was offered at, if that is below its own."""

    @abstractmethod
    def lease(self, plan: Plan, want: int) -> tuple[list[Lease], float]:
        """Up to `want` new leases, plus expired ones taken over, and the seconds until asking again is of use."""

    @abstractmethod
    def report(self, plan: Plan, reports: Sequence[Report]) -> None: ...

    @abstractmethod
    def renew(self, plan: Plan, leases: Sequence[Lease]) -> set[str]:
        """Returns the tokens that are no longer valid."""

    @abstractmethod
    def settle(self, plan: Plan, settlements: Sequence[Settlement]) -> None: ...

    @abstractmethod
    def progress(self, plan: Plan) -> Progress: ...

    @abstractmethod
    def hosts(self, plan: Plan, limit: int | None = None) -> list[HostProgress]:
        """Hosts that have entries. With `limit`, a sample of at least that many where there are more."""

    @abstractmethod
    def set_aside(self, plan: Plan, reasons: Mapping[str, str]) -> None:
        """From now on, these hosts' entries are leased at once, without a turn and marked `closed`."""

    def compact(self) -> None:  # noqa: B027
        """Gives the disk space of dropped runs back, if the back end does not do so itself."""

    @abstractmethod
    def close(self) -> None: ...
