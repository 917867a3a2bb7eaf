"""Uses a lease's turn: obeys robots.txt, sends the request, and judges the response's status and headers."""

import asyncio
import time
from dataclasses import dataclass, replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.entries import Entry
from crawler.parsing.robots import Robots
from crawler.parsing.sniff import declared_type
from crawler.policy.pacing import after_request
from crawler.policy.retries import Blame, Fault, fault_of_status
from crawler.reading import Download, Rules
from crawler.redact import one_line, without_secrets
from crawler.runs.active import ActiveRun
from crawler.runs.jobs import Job
from crawler.runs.rules import rules_key, rules_of
from crawler.runs.snapshots import body_key
from crawler.runtime.blocking import Blocking
from crawler.runtime.dispatch import Dispatcher, NotSentError
from crawler.runtime.download import TERMS, DownloadError, Terms
from crawler.runtime.leases import Leases
from crawler.runtime.listeners import has_listeners
from crawler.runtime.login.logins import Logins
from crawler.runtime.network import PRIVATE
from crawler.runtime.parsers import ParserPool
from crawler.runtime.pump import Turn
from crawler.runtime.rendering.renderer import Renderer
from crawler.runtime.requests import Requests, header, header_values, is_redirect, location_of
from crawler.runtime.robots import RobotsFiles
from crawler.urls import origin_of, split
from crawler.visits import Outcome

FETCH = "_siftnet_fetch"
"""The key in a request's meta."""
_ROBOTS_WAIT_SECONDS = 0.1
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
        self._blocking = blocking
        self._leases = leases
        self.retries = (
            crawler.settings.getint("RETRY_TIMES") if crawler.settings.getbool("RETRY_ENABLED") else 0
        )
        self._parsers = tuple(crawler.settings.getlist("PARSERS"))
        self._user_agent = crawler.settings["USER_AGENT"]
        self.requests = Requests(run, crawler.settings, parser_types)
        obeys = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._robots = RobotsFiles(run, crawler, blocking, self.requests) if obeys else None
        self.renderer = Renderer(run, crawler, blocking, self.requests)
        self.logins = Logins(run, crawler, blocking, self.requests, parsers)
        self._fetches: set[Fetch] = set()
        self._aborted = False
        self._has_listeners = has_listeners(crawler)

    def rules_for(self, entry: Entry) -> Rules:
        template = self._run.templates.for_url(entry.url)
        return rules_of(self._run.options, entry.host, self._parsers, self._user_agent, template)

    def abort(self) -> None:
        """Ends the downloads that are under way. Their URLs go back to the queue."""
        self._aborted = True
        self.renderer.abort()
        for terms in [
            *(fetch.terms for fetch in self._fetches),
            *(self._robots.downloads if self._robots else ()),
        ]:
            if terms:
                terms.abort()

    async def fetch(self, job: Job, turn: Turn) -> None:
        """Returns when the job is decided and its item, if any, is through every pipeline."""
        fetch = Fetch(self, job, turn)
        if self._robots:
            await self._obey(self._robots, fetch)
        if job.decided:
            return
        if self._aborted or not await self._leases.holds(job.lease):
            job.give_back()
            return
        self._fetches.add(fetch)
        try:
            await self.logins.before(fetch)
            if job.decided:
                return
            await self.renderer.before(fetch)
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

    async def _obey(self, files: RobotsFiles, fetch: Fetch) -> None:
        job, origin = fetch.job, origin_of(fetch.job.entry.url)
        robots = await files.get_or_claim(origin, job.lease.token)
        if robots is False:
            # Holding the turn a moment keeps the queue in order, and the workers from spinning.
            await asyncio.sleep(_ROBOTS_WAIT_SECONDS)
            job.give_back()
        elif robots is True:
            try:
                await self._fetch_robots(files, fetch, origin)
            finally:
                await self._blocking.call(files.release, origin, job.lease.token)
        else:
            self._apply(robots, fetch)

    async def _fetch_robots(self, files: RobotsFiles, fetch: Fetch, origin: str) -> None:
        job, host = fetch.job, fetch.job.lease.host
        download = asyncio.ensure_future(
            files.download(origin, max(self._run.plan.pace(job.entry.host)[0], host.gap))
        )
        while not (await asyncio.wait([download], timeout=self._run.plan.lease_seconds / 3))[0]:
            await self._blocking.call(files.keep_claim, origin, job.lease.token)
        answer, latency = download.result()
        # Counted from its end, since it may have been several requests.
        fetch.turn.sent_at = time.monotonic()
        if isinstance(answer, Fault):
            # Until robots.txt can be read, nothing on the host may be fetched.
            self.fail(
                fetch, answer if answer.blame is Blame.FINAL else replace(answer, blame=Blame.HOST), latency
            )
            return
        robots = await self._blocking.once(files.parse, origin, answer)
        # Its latency says little about the pages', so it only shows that the host was reached.
        pace = after_request(host, robots.crawl_delay, None, None)
        fetch.turn.end(replace(pace, health="well", latency=host.latency or latency or 0.0))
        await self._blocking.call(files.publish, origin, answer, robots)
        job.give_back()

    def _apply(self, robots: Robots, fetch: Fetch) -> None:
        job, options = fetch.job, self._run.options
        entry, fetch.crawl_delay, fetch.robots = job.entry, robots.crawl_delay, robots
        if robots.crawl_delay > max(job.lease.host.gap, self._run.plan.pace(entry.host)[0]):
            # The turn was granted before the frontier knew of the Crawl-delay.
            fetch.turn.end(after_request(job.lease.host, robots.crawl_delay, None, None))
            job.give_back()
            return
        if entry.type == "seed":
            is_root = any(split(url)[2:] == ("/", "") for url in [*entry.via, entry.url])
            if options.sitemaps == "on" or (options.sitemaps == "auto" and is_root and options.depth is None):
                job.sitemaps = robots.sitemaps(entry.url)
        if not robots.allows(entry.url):
            job.conclude(Outcome.SKIPPED, "robots", "robots.txt disallows it")

    async def _send(self, fetch: Fetch) -> None:
        job, spider, scheduler = fetch.job, self._crawler.spider, self._crawler.engine.scheduler
        assert spider is not None and isinstance(scheduler, Dispatcher)
        request: Request | None = self.requests.build(job.entry, {FETCH: fetch})
        assert request is not None
        request.errback = self._on_error
        fetch.terms = request.meta[TERMS]
        assert fetch.terms is not None
        fetch.terms.on_sent = fetch.turn.sent
        job.notes["reading"] = rules_key(self.rules_for(job.entry))
        earlier = job.earlier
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
        for _ in range(_REPLACEMENTS):
            if (request := await scheduler.process(request)) is None:
                break
            request.meta[FETCH], request.errback = fetch, self._on_error

    def _on_error(self, failure: object) -> None:
        fetch: Fetch = failure.request.meta[FETCH]  # type: ignore[attr-defined]
        error = failure.value  # type: ignore[attr-defined]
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

    def receive(self, fetch: Fetch, response: Response) -> bool:
        """Returns whether there is a page for the pipelines. The commit notes an unchanged one without them."""
        job, status, terms = fetch.job, response.status, fetch.terms
        assert terms is not None
        url, content_type = job.entry.url, header(response, "Content-Type")
        job.notes |= {"status": status, "content_type": terms.media_type or None}
        cookies = self.requests.take_cookies(url, response)
        job.cookies = [*job.entry.cookies, *cookies][-50:]
        self.logins.received(job)
        not_modified = status == 304 and fetch.asked_if_modified
        if not (200 <= status < 300 or not_modified or is_redirect(response)):
            self.fail(
                fetch,
                fault_of_status(status, header(response, "Retry-After"), header(response, "Date")),
                terms.latency,
            )
            return False
        fetch.turn.end(after_request(job.lease.host, fetch.crawl_delay, terms.latency or 0.0, None))
        if not_modified:
            return self._repeat(job)
        if is_redirect(response):
            job.redirect(location_of(response, url))
        elif terms.unread:
            size = header(response, "Content-Length")
            detail = f"it is {terms.media_type}{f' of {size} bytes' if size else ''}, which content_types leaves out"
            job.answer(Outcome.FILE, detail=one_line(detail))
        else:
            validators = {
                "etag": header(response, "ETag"),
                "last_modified": header(response, "Last-Modified"),
            }
            job.notes |= {
                name: value
                for name, value in validators.items()
                if value and value.isascii() and value.isprintable()
            }
            robots_headers = tuple(header_values(response, "X-Robots-Tag"))
            media_type = terms.media_type or declared_type(content_type) or "text/html"
            is_new_cookie = bool(cookies) and not job.entry.via
            job.download = Download(
                url,
                response.body,
                content_type,
                media_type,
                robots_headers,
                header(response, "Refresh"),
                is_new_cookie,
            )
            job.notes["body"] = body_key(job.download)
            if job.conditional and job.earlier and job.earlier.body == job.notes["body"]:
                job.download = None
                return self._repeat(job)
        return job.download is not None

    def _repeat(self, job: Job) -> bool:
        return job.repeat_answer().outcome == Outcome.STORED and self._has_listeners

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
