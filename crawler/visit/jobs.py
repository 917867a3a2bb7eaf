"""One lease, from the frontier to its one outcome."""

from dataclasses import dataclass, field
from typing import Any

from crawler.frontier.values import Lease, Settlement
from crawler.model.entries import Entry
from crawler.model.records import now, page_id
from crawler.model.visits import PAGES, Outcome, Visit
from crawler.parser.reading import Download
from crawler.policy.redirects import fault_of_redirect
from crawler.policy.retries import Blame, Fault, next_try
from crawler.runs.active import ActiveRun

GONE = frozenset({"http_404", "http_410", "soft_404"})
"""The failures that say a page is no more."""


@dataclass(eq=False)
class Job:
    """It is decided once it has a `visit` to write, a `done` visit to go on from, or an entry to try `again`."""

    run: ActiveRun
    lease: Lease
    earlier: Visit | None = None
    """The URL's visit in an earlier run."""
    conditional: bool = False
    """Whether the earlier answer can stand in for a 304."""
    sitemaps: list[str] = field(default_factory=list)
    cookies: list[list[str]] = field(default_factory=list)
    download: Download | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    """What the response's status line and headers give the visit."""

    fingerprint: bytes | None = None
    is_article: bool = False
    reads_as_before: bool = False
    """Its text differs from the stored one only because that was extracted another way."""
    changed: bool = False
    part: dict[str, Any] | None = None
    """As `Reading.part`."""

    visit: Visit | None = None
    done: Visit | None = None
    again: tuple[Entry, float] | None = None
    needless: bool = False
    stored: bool = False
    counted: bool | None = None
    """Whether the lease keeps its unit of budget; None leaves that to the outcome."""

    def __post_init__(self) -> None:
        self.entry = self.lease.entry
        self.id = page_id(self.run.crawl, self.entry.key)
        self.stamp = f"{self.run.number:09d}.{self.lease.since:014d}"

    @property
    def decided(self) -> bool:
        return bool(self.visit or self.done or self.again or self.needless)

    @property
    def follows(self) -> str | None:
        """The page whose pager led forward to this one, in this run or in the one that found it to be a part."""
        ways = (self.entry, self.earlier) if self.earlier and self.earlier.series else (self.entry,)
        return next((way.found_on for way in ways if way.paged > 0), None)

    def conclude(self, outcome: Outcome, reason: str | None = None, detail: str | None = None) -> Visit:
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
            status=self.notes.get("status"),
            content_type=self.notes.get("content_type"),
            date=entry.date,
            via=entry.via,
            request=entry.request,
            trail=entry.trail,
            paged=entry.paged,
            sitemaps=self.sitemaps,
        )
        if self.earlier:
            visit.inherit(self.earlier)
        self.visit, self.again = visit, None
        return visit

    def answer(
        self,
        outcome: Outcome,
        reason: str | None = None,
        detail: str | None = None,
        links: bytes | None = None,
    ) -> Visit:
        """An outcome that replaces what the URL last answered."""
        visit = self.conclude(outcome, reason, detail)
        visit.answer, visit.data, visit.target, visit.barren = outcome, links, None, False
        visit.etag, visit.last_modified = self.notes.get("etag"), self.notes.get("last_modified")
        visit.body, visit.results = self.notes.get("body"), {}
        visit.reading, visit.filled, visit.series = self.notes.get("reading"), [], None
        return visit

    def repeat_answer(self) -> Visit:
        """For a 304, or the same bytes as last time."""
        assert self.earlier and self.earlier.answer
        outcome = Outcome(self.earlier.answer)
        if outcome in (Outcome.STORED, Outcome.UNKEPT):
            outcome = Outcome.STORED if self.run.scope.keeps(self.entry.url) else Outcome.UNKEPT
        visit = self.conclude(outcome)
        if "body" in self.notes:
            visit.etag, visit.last_modified = self.notes.get("etag"), self.notes.get("last_modified")
        return visit

    def redirect(self, target: str | None) -> None:
        if fault := fault_of_redirect(target, [*self.entry.via, self.entry.url]):
            self.answer(Outcome.FAILED, fault.reason, fault.detail)
        else:
            self.answer(Outcome.REDIRECT).target = target

    def fail(self, fault: Fault, retries: int, *, of_host: bool = True) -> None:
        """With `of_host` off, the fault arose after the download, so the host's health has no bearing on it."""
        self.visit = None
        self.again = next_try(self.entry, fault, self.lease.host.failures if of_host else 0, retries)
        if self.again:
            return
        is_news = fault.reason in GONE or (
            fault.blame is Blame.FINAL and not (self.earlier and self.earlier.answer)
        )
        visit = (self.answer if is_news else self.conclude)(Outcome.FAILED, fault.reason, fault.detail)
        visit.transient = fault.blame is not Blame.FINAL

    def give_back(self, delay: float = 0.0) -> None:
        """Returns the entry to its place in the queue, at no cost to it."""
        self.visit, self.done, self.again = None, None, (self.entry, delay)

    def settlement(self) -> Settlement:
        if self.again:
            return Settlement(self.lease, *self.again, counted=bool(self.counted))
        # A visit that this very lease wrote before its worker died has not been counted yet.
        own = self.visit or (
            self.done if self.done and self.done.stamp == self.stamp and self.lease.expired else None
        )
        if own is None:
            return Settlement(self.lease)
        return Settlement(
            self.lease,
            counted=own.outcome in PAGES if self.counted is None else self.counted,
            tally=own.tally,
        )
