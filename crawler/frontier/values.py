"""What goes into and comes out of a frontier."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from crawler.errors import CrawlerError, UnavailableError
from crawler.model.entries import Entry
from crawler.policy.pacing import HostState, Pace

FIRST = -(2**15)
"""The lowest rank. Ranks run from here to its negation, and the lowest is leased first."""
MAX_LEASE_AGE = 900.0
RECHECK_SECONDS = 0.1
"""How soon a host whose slots are all taken is looked at again, in case another run holds them."""
OVER_BUDGET = "max_pages_per_host"


class RunLostError(CrawlerError):
    """The frontier does not hold this run: it was emptied, or the run has ended."""


class FrontierFullError(UnavailableError):
    """The frontier takes no more entries until it has drained. Some of the offer may have gone in."""


@dataclass(frozen=True)
class Plan:
    """What a frontier needs to know about a run."""

    run: str
    pace: Callable[[str], tuple[float, int]] = lambda host: (0.0, 2)
    """A host's delay and concurrency."""
    depth_limit: int | None = None
    lifo: bool = False
    """Whether, within a rank, the newest entry goes first."""
    host_budget: int | None = None
    lease_seconds: float = 30.0
    error_rate: float = 1e-6
    high_water: int = 5_000_000


class Offer(NamedTuple):
    entry: Entry
    rank: int = 0
    force: bool = False
    """Admit the entry even if its key has been seen."""


@dataclass(frozen=True)
class Lease:
    entry: Entry
    token: str
    since: int
    """When the entry was leased, in milliseconds on the frontier's clock. Taking a lease over keeps it."""
    host: HostState = field(default_factory=HostState)
    expired: bool = False
    """Taken over from a worker that stopped renewing it."""
    closed: str | None = None
    """Why the host is out of this run: `OVER_BUDGET`, or the reason it was set aside for."""

    @property
    def has_turn(self) -> bool:
        """Whether the holder may send a request, and owes the frontier a final report."""
        return not self.expired and self.closed is None


class Report(NamedTuple):
    """News of a lease's turn.

    `sent`: the request left at `sent_at` (time.monotonic), so the host's delay starts.
    `done`: it has ended, or was never sent; the host's slot is free.
    """

    lease: Lease
    event: Literal["sent", "done"]
    sent_at: float | None = None
    pace: Pace | None = None


class Settlement(NamedTuple):
    """The end of a lease: the entry is retired, or `again` takes its place after `delay` seconds."""

    lease: Lease
    again: Entry | None = None
    delay: float = 0.0
    counted: bool = False
    """Whether the lease keeps the unit of budget that leasing charged."""
    tally: str | None = None


@dataclass
class Progress:
    ready: bool = True
    """False until the run is sealed, and again once the back end may have lost writes."""
    admitted: int = 0
    retired: int = 0
    leased: int = 0
    used: int = 0
    """Budget that is spent or held by leases."""
    seen: int = 0
    filter_capacity: int | None = None
    filter_bytes: int | None = None
    tallies: Counter[str] = field(default_factory=Counter)

    @property
    def pending(self) -> int:
        return self.admitted - self.retired


class HostProgress(NamedTuple):
    host: str
    pending: int
    state: HostState


def key_hash(plan: Plan, entry: Entry) -> bytes:
    """Salted with the run, so that a false positive in one run is none in the next."""
    return hashlib.blake2b(f"{plan.run} {entry.key}".encode("utf-8", "replace"), digest_size=18).digest()
