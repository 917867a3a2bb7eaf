"""Takes an attempt that needs a request through robots.txt, the login and the download, and on to the spider."""

import json
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.browser.renderer import Renderer
from crawler.engine.gate import TICKET, NotSentError, Ticket
from crawler.engine.guards import GuardedGate
from crawler.engine.handler import SPOOL
from crawler.engine.messages import fault_of_error, plain_response
from crawler.engine.pump import Turn
from crawler.engine.scheduler import Scheduler
from crawler.errors import CrawlerError
from crawler.html.sniff import DATA, DOCUMENTS, HEAD_BYTES, listing_kind
from crawler.login.logins import Identity, Logins
from crawler.model.visits import Outcome
from crawler.net import messages
from crawler.net.robots import DISALLOWED
from crawler.parser.pool import ParserPool
from crawler.policy.retries import Blame, Fault
from crawler.policy.robots import Robots
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Reply, Result, Visited
from crawler.util.blocking import Blocking
from crawler.visit.callbacks import Callbacks
from crawler.visit.doubts import Brake, suspected
from crawler.visit.files import terms_for_file
from crawler.visit.lists import judge_step
from crawler.visit.probes import Probes
from crawler.visit.reader import Reader
from crawler.visit.responses import Fresh, judge, validators_to_send
from crawler.visit.robots import robots_for
from crawler.visit.scrape import Scraper
from crawler.visit.sitemaps import NO_SITEMAP, is_guess, with_sitemaps, without_wrong_guess
from crawler.visit.stages import Stages

_REPLACEMENTS = 20


class Fetcher:
    def __init__(
        self,
        run: ActiveRun,
        scheduler: Scheduler,
        gate: GuardedGate,
        blocking: Blocking,
        parsers: ParserPool,
        stages: Stages,
    ) -> None:
        assert scheduler.crawler.spider
        self._scheduler = scheduler
        self._gate = gate
        self._callbacks = Callbacks(scheduler.crawler.spider)
        self._logins = Logins(run, gate, blocking, parsers)
        self.renderer = Renderer(run, scheduler.crawler, gate, blocking, parsers)
        self._reader = Reader(
            run, blocking, parsers, self.renderer, self._logins, Probes(gate, blocking, parsers)
        )
        self._has_cache = scheduler.crawler.settings.getbool("HTTPCACHE_ENABLED")
        self._brake = Brake(run, blocking)
        self._scraper = Scraper(scheduler, gate, stages, self._callbacks)

    async def fetch(self, attempt: Attempt, turn: Turn) -> Result:
        """Returns when the attempt's items, if any, are through every pipeline."""
        result = without_wrong_guess(attempt, await self._fetch(attempt, turn))
        result = suspected(attempt, judge_step(attempt, result))
        await self._brake.after(turn, result)
        return result

    async def _fetch(self, attempt: Attempt, turn: Turn) -> Result:
        try:
            with self._scheduler.kept_open():
                robots = await robots_for(attempt, turn, self._gate)
                if not isinstance(robots, Robots):
                    return robots
                attempt = with_sitemaps(attempt, robots)
                if not robots.allows(attempt.entry.url):
                    return attempt.failed(DISALLOWED)
                if not await turn.is_leased():
                    return attempt.given_back()
                identity = await self._logins.identity_for(attempt, turn)
                if not isinstance(identity, Identity):
                    return identity
                await self.renderer.prepare(attempt, turn)
            return await self._download(attempt, turn, robots, identity)
        except NotSentError:
            return attempt.given_back()

    async def _download(self, attempt: Attempt, turn: Turn, robots: Robots, identity: Identity) -> Result:
        request, ticket = self._request(attempt, turn, robots)
        try:
            self._callbacks.restore(attempt.entry, request)
        except CrawlerError as error:
            return attempt.failed(Fault("callback", str(error).partition(". Run the code")[0]))
        # A request that a callback yielded was shown to the extensions then.
        if "spider" not in attempt.entry.request and self._scheduler.is_refused(request):
            return attempt.unanswered(Outcome.SKIPPED, "ignored", "an extension refused the request")
        self._gate.turns.offer(turn)
        for _ in range(_REPLACEMENTS):
            async with self._scheduler.download(request) as answer:
                if not isinstance(answer, Request):
                    was_sent = isinstance(answer, Response) and "cached" not in answer.flags
                    self._gate.turns.withdraw(turn, was_sent)
                    return await self._take(attempt, request, answer, robots, identity)
            answer.meta.setdefault(TICKET, ticket)
            answer.callback, answer.errback = (
                answer.callback or request.callback,
                answer.errback or request.errback,
            )
            request = answer
        return attempt.failed(Fault("download", "a downloader middleware keeps replacing it", Blame.PAGE))

    def _request(self, attempt: Attempt, turn: Turn, robots: Robots) -> tuple[Request, Ticket]:
        entry, profile = attempt.entry, self._gate.profile
        plain, terms = messages.Request.of(entry.url, entry.request), profile.terms_for(entry.host)
        terms = terms_for_file(attempt, terms, self._scraper.needs_bodies or self._has_cache)
        if "callback" in entry.request:
            terms = replace(terms, content_types=None, file_bytes=None)
        elif entry.request.keys() & {"query", "detail"} or attempt.run.templates.reads_data(entry.url):
            terms = replace(terms, content_types=(*(terms.content_types or DOCUMENTS), *DATA))
        if "spider" in entry.request:
            terms = replace(terms, reads_errors=True)
        if not self._scraper.needs_bodies:
            plain = replace(plain, headers={**plain.headers, **validators_to_send(attempt)})
        plain, ticket = self._gate.prepare(
            profile.dressed(plain, entry.found_on),
            terms=terms,
            turn=turn,
            crawl_delay=robots.crawl_delay,
            is_first_try=not (entry.attempts or entry.refusals),
            counts_failures=not (entry.bare and entry.url.startswith("https:")),
        )
        return self._gate.to_scrapy(plain, ticket, json.loads(entry.request.get("meta", "{}"))), ticket

    async def _take(
        self,
        attempt: Attempt,
        request: Request,
        answer: Response | Failure,
        robots: Robots,
        identity: Identity,
    ) -> Result:
        """Judges the answer, reads it if it is a new page, and hands it to the spider."""
        ticket: Ticket = request.meta[TICKET]
        assert ticket.turn and ticket.terms
        if isinstance(answer, Failure):
            result: Result = attempt.failed(fault_of_error(answer.value))
        elif not is_guess(attempt.entry) and self._scraper.takes_status(request, answer.status):
            result = attempt.knowing(Reply(answer.status)).answered(Outcome.CALLBACK)
        else:
            was_conditional = b"If-None-Match" in request.headers or b"If-Modified-Since" in request.headers
            response = replace(plain_response(answer, attempt.entry.url), spool=request.meta.pop(SPOOL, None))
            judged = judge(attempt, response, ticket.terms, was_conditional)
            if is_guess(attempt.entry) and not (
                isinstance(judged, Fresh) and listing_kind(answer.body[:HEAD_BYTES])
            ):
                # What a site answers there is neither a page for the spider nor a sign that a login has ended.
                ticket.turn.release()
                return attempt.failed(NO_SITEMAP) if isinstance(judged, Fresh) else judged
            if isinstance(judged, Fresh) and "callback" in attempt.entry.request:
                result = judged.attempt.answered(Outcome.CALLBACK)
            elif isinstance(judged, Fresh):
                read = await self._reader.read(judged, ticket.turn, robots, identity)
                ticket.turn.release()
                result = await self._logins.review(attempt, identity, read.result)
                if isinstance(result, Visited):
                    return await self._scraper.scrape(judged.attempt, request, answer, result, read.page)
                return result
            else:
                result = judged
        ticket.turn.release()
        result = await self._logins.review(attempt, identity, result)
        if isinstance(result, Visited):
            return await self._scraper.scrape(attempt, request, answer, result, None)
        return result
