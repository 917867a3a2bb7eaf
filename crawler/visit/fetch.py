"""Uses a lease's turn: sends its request, if robots.txt and the login allow, and deals with a failure."""

from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, IgnoreRequest

from crawler.browser.renderer import Renderer
from crawler.engine.blocking import Blocking
from crawler.engine.handler import TERMS, DownloadError, Terms
from crawler.engine.leases import Leases
from crawler.engine.pump import Turn
from crawler.engine.scheduler import Dispatcher, NotSentError, engine_kept_open
from crawler.engine.shortcut import Shortcut
from crawler.login.logins import Logins
from crawler.model.entries import Entry
from crawler.model.visits import Outcome
from crawler.net.connections import PRIVATE
from crawler.parser.pool import ParserPool
from crawler.parser.reading import Rules
from crawler.policy.pacing import after_request
from crawler.policy.retries import Blame, Fault
from crawler.policy.robots import Robots
from crawler.runs.active import ActiveRun
from crawler.runs.rules import rules_key, rules_of
from crawler.util.recent import Recent
from crawler.util.redact import one_line, without_secrets
from crawler.visit.jobs import Job
from crawler.visit.requests import Requests
from crawler.visit.robots import RobotsGate
from crawler.worker.listeners import engine_is_watched, items_are_watched

FETCH = "_siftnet_fetch"
"""The key in a request's meta."""
_REPLACEMENTS = 20


@dataclass(eq=False)
class Fetch:
    fetcher: "Fetcher"
    job: Job
    turn: Turn
    crawl_delay: float = 0.0
    robots: Robots | None = None
    terms: Terms | None = None
    asked_if_modified: bool = False
    dropped: bool = False
    error: str | None = None
    """What a pipeline or the spider raised."""

    def note_raised(self, error: BaseException | None) -> None:
        if isinstance(error, DropItem):
            self.dropped = True
        else:
            self.error = one_line(without_secrets(f"{error!r} was raised while it was processed"))


class Fetcher:
    def __init__(
        self,
        run: ActiveRun,
        crawler: Crawler,
        blocking: Blocking,
        leases: Leases,
        parsers: ParserPool,
        parser_types: tuple[str, ...],
    ) -> None:
        self._run = run
        self._crawler = crawler
        self._leases = leases
        self.retries = (
            crawler.settings.getint("RETRY_TIMES") if crawler.settings.getbool("RETRY_ENABLED") else 0
        )
        self._parsers = tuple(crawler.settings.getlist("PARSERS"))
        self._user_agent = crawler.settings["USER_AGENT"]
        self.requests = Requests(run, crawler.settings, parser_types)
        obeys = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._robots = RobotsGate(run, crawler, blocking, self.requests) if obeys else None
        self.renderer = Renderer(run, crawler, blocking, self.requests)
        self.logins = Logins(run, crawler, blocking, self.requests, parsers)
        self._fetches: set[Fetch] = set()
        self._aborted = False
        self._rules: Recent[tuple[str, str | None], tuple[Rules, str]] = Recent(2000)
        self._shortcut = None if engine_is_watched(crawler) else Shortcut(crawler)
        self.items_are_watched = items_are_watched(crawler)
        """If they are not, an unchanged page's record need not be loaded."""

    def rules_for(self, entry: Entry) -> Rules:
        return self._rules_and_key(entry)[0]

    def _rules_and_key(self, entry: Entry) -> tuple[Rules, str]:
        template = self._run.templates.for_url(entry.url)
        if (known := self._rules.get((entry.host, template))) is None:
            rules = rules_of(self._run.options, entry.host, self._parsers, self._user_agent, template)
            known = self._rules[entry.host, template] = rules, rules_key(rules)
        return known

    def abort(self) -> None:
        """Ends the downloads that are under way. Their URLs go back to the queue."""
        self._aborted = True
        self.renderer.abort()
        if self._robots:
            self._robots.abort()
        for fetch in self._fetches:
            if fetch.terms:
                fetch.terms.abort()

    async def fetch(self, job: Job, turn: Turn) -> None:
        """Returns when the job is decided and its item, if any, is through every pipeline."""
        fetch = Fetch(self, job, turn)
        self._fetches.add(fetch)
        try:
            with engine_kept_open(self._crawler):
                await self._prepare(fetch)
            if job.decided:
                return
            await self._send(fetch)
        except NotSentError:
            if self._crawler.engine.needs_backout():
                job.give_back()
            else:
                job.conclude(Outcome.SKIPPED, "ignored", "an extension refused the request")
        finally:
            self.renderer.after(job)
            self._fetches.discard(fetch)
            await self.logins.after(job)
        self._after_pipelines(fetch)

    async def _prepare(self, fetch: Fetch) -> None:
        """Leaves the job undecided if its request can go out."""
        job = fetch.job
        if self._robots:
            await self._robots.obey(fetch)
        if not job.decided and (self._aborted or not await self._leases.holds(job.lease)):
            job.give_back()
        if not job.decided:
            await self.logins.before(fetch)
        if not job.decided:
            await self.renderer.before(fetch)

    async def _send(self, fetch: Fetch) -> None:
        request = self.requests.build(fetch.job.entry, {FETCH: fetch})
        fetch.terms = terms = request.meta[TERMS]
        terms.on_sent = fetch.turn.sent
        self._ask_if_modified(fetch, request)
        if self._shortcut is None:
            await self._send_through_engine(fetch, request)
        else:
            with engine_kept_open(self._crawler):
                await self._send_by(self._shortcut, fetch, request)

    async def _send_by(self, shortcut: Shortcut, fetch: Fetch, request: Request) -> None:
        try:
            response = await shortcut.download(request)
        except Exception as error:
            self._note_download_error(fetch, error)
        else:
            if raised := await shortcut.scrape(response):
                fetch.note_raised(raised)

    def _ask_if_modified(self, fetch: Fetch, request: Request) -> None:
        job, earlier = fetch.job, fetch.job.earlier
        job.notes["reading"] = self._rules_and_key(job.entry)[1]
        job.conditional = bool(
            job.conditional
            and earlier
            and earlier.answer != Outcome.FAILED
            and job.notes["reading"] in (earlier.reading or "")
        )
        if earlier and job.conditional and request.method == "GET":
            for name, value in (
                ("If-None-Match", earlier.etag),
                ("If-Modified-Since", earlier.last_modified),
            ):
                if value:
                    request.headers[name], fetch.asked_if_modified = value, True

    async def _send_through_engine(self, fetch: Fetch, request: Request) -> None:
        scheduler = self._crawler.engine.scheduler
        assert isinstance(scheduler, Dispatcher)
        for _ in range(_REPLACEMENTS):
            request.meta[FETCH] = fetch
            request.errback = lambda failure: self._note_download_error(fetch, failure.value)
            if (replacement := await scheduler.process(request)) is None:
                return
            request = replacement

    def _note_download_error(self, fetch: Fetch, error: BaseException | None) -> None:
        if isinstance(error, DownloadError):
            self.fail(fetch, error.fault, fetch.terms.latency if fetch.terms else None)
        elif isinstance(error, IgnoreRequest):
            fetch.job.conclude(Outcome.SKIPPED, "ignored", "a downloader middleware ignored the request")
        else:
            self.fail(fetch, Fault("download", one_line(without_secrets(repr(error))), Blame.PAGE), None)

    def fail(self, fetch: Fetch, fault: Fault, latency: float | None) -> None:
        job, entry = fetch.job, fetch.job.entry
        if self._aborted:
            job.give_back()
        elif fault is PRIVATE:
            fetch.turn.sent_at = None
            job.conclude(Outcome.SKIPPED, fault.reason, fault.detail)
        elif entry.bare and fault.reason == "connect" and entry.url.startswith("https:"):
            job.again = entry.but(url=entry.url.replace("https:", "http:", 1)), 0.0
        else:
            if entry.bare and fault.reason == "connect":
                # Neither scheme connects, so the host is down, and https is again the first choice.
                job.entry = entry.but(url=entry.url.replace("http:", "https:", 1))
            first = not (entry.attempts or entry.refusals)
            fetch.turn.end(after_request(job.lease.host, fetch.crawl_delay, latency, fault, first))
            job.fail(fault, self.retries)

    def _after_pipelines(self, fetch: Fetch) -> None:
        job, visit = fetch.job, fetch.job.visit
        if fetch.error or not job.decided:
            job.fail(
                Fault("pipeline", fetch.error or "the spider gave no item for it", Blame.PAGE),
                self.retries,
                of_host=False,
            )
            if job.visit and visit:
                job.visit.data = visit.data
        elif fetch.dropped and visit and visit.outcome == Outcome.STORED and not job.stored:
            visit.outcome = visit.answer = Outcome.UNKEPT
            visit.reason = "dropped"
