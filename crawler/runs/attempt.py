"""One attempt at one URL, and the results that it can have. Each stage takes an attempt and may return a result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from crawler.frontier.values import Lease, Settlement
from crawler.model.entries import Entry
from crawler.model.records import now, page_id
from crawler.model.suspicion import Suspicion
from crawler.model.visits import PAGES, Outcome, Visit
from crawler.parser.reading import Download
from crawler.policy.redirects import fault_of_redirect
from crawler.policy.retries import Blame, Fault, next_try
from crawler.runs.active import ActiveRun

GONE = frozenset({"http_404", "http_410", "soft_404"})
"""The failures that say a page is no more."""
_NOT_SENT = frozenset({"private_address", "ignored", "robots"})
"""The faults that are a rule's refusal, and no failure."""


@dataclass(frozen=True)
class Visited:
    """The URL has a visit to write."""

    visit: Visit
    counted: bool | None = None
    """Whether the lease keeps its unit of budget. None leaves that to the visit's outcome."""
    unreadable: Download | None = None
    """A body that could not be read, to keep as a snapshot."""
    is_repeat: bool = False
    """Whether the site gave the same answer as last time."""
    has_changed: bool = False
    is_article: bool = False
    suspicion: Suspicion | None = None
    """With one, the visit is held in place of being written."""
    held_page: Any = None
    """The capture and the record that are held with it."""


@dataclass(frozen=True)
class Requeued:
    """The entry goes back to the queue."""

    entry: Entry
    delay: float = 0.0
    counted: bool = False


@dataclass(frozen=True)
class Settled:
    """No request is needed. If this run has a `visit` of the URL, its links are offered again."""

    visit: Visit | None = None


Result = Visited | Requeued | Settled


@dataclass(frozen=True)
class Reply:
    """What a response's status line and headers give the visit."""

    status: int | None = None
    content_type: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    body: str | None = None
    """A hash of it."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """It never changes. What a stage learns goes into a copy, by `knowing`."""

    run: ActiveRun
    lease: Lease
    earlier: Visit | None = None
    """The URL's visit in an earlier run."""
    is_conditional: bool = False
    """Whether the earlier answer can stand in for a 304."""
    sitemaps: tuple[str, ...] = ()
    reply: Reply = Reply()

    @property
    def entry(self) -> Entry:
        return self.lease.entry

    @cached_property
    def id(self) -> str:
        return page_id(self.run.crawl, self.entry.key)

    @property
    def stamp(self) -> str:
        return f"{self.run.number:09d}.{self.lease.since:014d}"

    @property
    def follows(self) -> str | None:
        """The page whose pager led forward to this one, in this run or in the one that found it to be a part."""
        ways = (self.entry, self.earlier) if self.earlier and self.earlier.series else (self.entry,)
        return next((way.found_on for way in ways if way.paged > 0), None)

    def knowing(self, reply: Reply) -> "Attempt":
        return replace(self, reply=reply)

    def unanswered(self, outcome: Outcome, reason: str | None = None, detail: str | None = None) -> Visited:
        """An outcome with no new answer: what the URL last answered is kept."""
        entry = self.entry
        visit = Visit(
            id=self.id,
            crawl=self.run.crawl,
            run=self.run.number,
            stamp=self.stamp,
            url=entry.url,
            depth=entry.depth,
            type=entry.type,
            found_on=entry.found_on,
            at=now(),
            outcome=outcome,
            reason=reason,
            detail=detail,
            status=self.reply.status,
            content_type=self.reply.content_type,
            date=entry.date,
            via=entry.via,
            request=entry.request,
            trail=entry.trail,
            paged=entry.paged,
            sitemaps=list(self.sitemaps),
            own_key=entry.own_key,
            held_from=entry.held_from,
            source=entry.source,
            listing=entry.listing,
        )
        if self.earlier:
            visit.inherit(self.earlier)
        return Visited(visit)

    def answered(self, outcome: Outcome, reason: str | None = None, detail: str | None = None) -> Visited:
        """An outcome that replaces what the URL last answered."""
        visit, reply = self.unanswered(outcome, reason, detail).visit, self.reply
        visit.answer, visit.data, visit.target, visit.barren = outcome, None, None, False
        visit.shows, visit.block, visit.left_out = None, [], []
        visit.etag, visit.last_modified, visit.body = reply.etag, reply.last_modified, reply.body
        visit.reading, visit.filled, visit.series, visit.results = (
            self.run.rules_for(self.entry)[1],
            [],
            None,
            {},
        )
        return Visited(visit)

    def repeated(self) -> Visited:
        """For a 304, or the same bytes as last time."""
        assert self.earlier and self.earlier.answer
        outcome = Outcome(self.earlier.answer)
        reason = self.run.leaves_out(self.earlier)
        if outcome in (Outcome.STORED, Outcome.UNKEPT) and not reason:
            outcome = (
                Outcome.STORED if self.run.scope.keeps(self.entry.url, self.entry.type) else Outcome.UNKEPT
            )
        visit = self.unanswered(outcome, reason).visit
        visit.block = []
        if self.reply.body:
            visit.etag, visit.last_modified = self.reply.etag, self.reply.last_modified
        return Visited(visit, is_repeat=True)

    def redirected(self, target: str | None) -> Visited:
        if fault := fault_of_redirect(target, [*self.entry.via, self.entry.url]):
            return self.answered(Outcome.FAILED, fault.reason, fault.detail)
        result = self.answered(Outcome.REDIRECT)
        result.visit.target = target
        return result

    def failed(self, fault: Fault, *, of_host: bool = True) -> Visited | Requeued:
        """With `of_host` off, the fault arose after the download, so the host's health has no bearing on it."""
        entry = self.entry
        if fault.reason in _NOT_SENT:
            return self.unanswered(Outcome.SKIPPED, fault.reason, fault.detail)
        if self.tries_http_after(fault):
            return Requeued(entry.but(url=entry.url.replace("https:", "http:", 1)))
        if entry.bare and fault.reason == "connect":
            # Neither scheme connects, so the host is down, and https is again the first choice.
            entry = entry.but(url=entry.url.replace("http:", "https:", 1))
        if again := next_try(entry, fault, self.lease.host.failures if of_host else 0, self.run.retries):
            return Requeued(*again)
        is_final = fault.blame is Blame.FINAL
        is_news = fault.reason in GONE or (is_final and not (self.earlier and self.earlier.answer))
        result = (self.answered if is_news else self.unanswered)(Outcome.FAILED, fault.reason, fault.detail)
        result.visit.transient = not is_final
        return result

    def tries_http_after(self, fault: Fault) -> bool:
        return self.entry.bare and fault.reason == "connect" and self.entry.url.startswith("https:")

    def owed(self, reason: str, detail: str) -> Visited:
        """A failure that is not tried again in this run. The page keeps its last answer, and the next run tries it."""
        result = self.unanswered(Outcome.FAILED, reason, detail)
        result.visit.transient = True
        return result

    def blocked(self, reason: str | None, detail: str | None) -> Visited:
        result = self.unanswered(Outcome.BLOCKED, reason, detail)
        # The target of a stored page's redirect is the wall's own address, and no page to come back for.
        result.visit.transient = self.earlier is not None or self.entry.held_from is None
        return result

    def held(self, result: Visited) -> Visited:
        """What stands in for a suspect result until it is judged. A redirect is followed meanwhile."""
        real = result.visit
        is_redirect = real.outcome == Outcome.REDIRECT
        visit = self.unanswered(Outcome.REDIRECT if is_redirect else Outcome.HELD).visit
        visit.status, visit.target, visit.sitemaps = (
            real.status,
            real.target if is_redirect else None,
            real.sitemaps,
        )
        visit.is_held = visit.transient = True
        return Visited(visit, counted=real.outcome in PAGES)

    def given_back(self, delay: float = 0.0) -> Requeued:
        """Returns the entry to its place in the queue, at no cost to it."""
        return Requeued(self.entry, delay)

    def settlement(self, result: Result) -> Settlement:
        if isinstance(result, Requeued):
            return Settlement(self.lease, result.entry, result.delay, result.counted)
        visit, counted = result.visit, result.counted if isinstance(result, Visited) else None
        # A visit that this very lease wrote before its worker died has not been counted yet.
        if visit is None or not (
            isinstance(result, Visited) or (visit.stamp == self.stamp and self.lease.expired)
        ):
            return Settlement(self.lease)
        return Settlement(
            self.lease, counted=visit.outcome in PAGES if counted is None else counted, tally=visit.tally
        )
