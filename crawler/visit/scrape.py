"""Hands a response to the spider's callback, and turns what the callback and the pipelines did into the result."""

import json
import logging
from dataclasses import replace

from scrapy import Request, signals
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawler.archive.pages import new_record
from crawler.engine import compat
from crawler.engine.codec import CodecError
from crawler.engine.gate import TICKET, Gate
from crawler.engine.output import Output
from crawler.engine.scheduler import Scheduler
from crawler.model.visits import PAGES, Outcome
from crawler.policy.retries import Blame, Fault
from crawler.runs.attempt import Attempt, Requeued, Result, Visited
from crawler.util.redact import one_line, without_secrets
from crawler.visit.callbacks import Callbacks
from crawler.visit.item import PageItem
from crawler.visit.reader import Page
from crawler.visit.stages import Stages

logger = logging.getLogger(__name__)

_ITEM_SIGNALS = (signals.item_scraped, signals.item_dropped, signals.item_error)
_OWN_RECEIVERS = {"scrapy.extensions.corestats", "crawler.engine.output"}
_NEXT_PIPELINE = {None: "extract (100)", "extract": "fingerprint (300)", "fingerprint": "store (500)"}


class Scrape(Output):
    """One response's. `SiteSpider.parse` takes the page's `item` from it, and yielded requests land in it."""

    def __init__(self, gate: Gate, item: PageItem | None) -> None:
        super().__init__(gate)
        self.item = item
        self.requests: list[Request] | None = []
        """None once the callback has ended."""


class Scraper:
    def __init__(self, scheduler: Scheduler, gate: Gate, stages: Stages, callbacks: Callbacks) -> None:
        crawler = scheduler.crawler
        self._scheduler = scheduler
        self._gate = gate
        self._stages = stages
        self._callbacks = callbacks
        self._statuses = getattr(crawler.spider, "handle_httpstatus_list", ())
        self.needs_bodies = getattr(crawler.spidercls.parse, "__module__", "") != "crawler.worker.spider"
        """A spider with a `parse` of its own is given every page, so no 304 is asked for."""
        self._is_watched = bool(
            self.needs_bodies
            or any(crawler.settings.get(name) for name in ("ITEM_PIPELINES", "SPIDER_MIDDLEWARES"))
            or compat.receiver_modules(crawler, _ITEM_SIGNALS) - _OWN_RECEIVERS
        )

    def takes_status(self, request: Request, status: int) -> bool:
        """Whether the spider has asked, in Scrapy's way, for a response that is not 2xx."""
        statuses = request.meta.get("handle_httpstatus_list", self._statuses)
        return not 200 <= status < 300 and (
            status in statuses or bool(request.meta.get("handle_httpstatus_all"))
        )

    async def scrape(
        self,
        attempt: Attempt,
        request: Request,
        answer: Response | Failure,
        result: Visited,
        page: Page | None,
    ) -> Result:
        visit, turn, item = result.visit, request.meta[TICKET].turn, None
        if page and (visit.outcome == Outcome.STORED or page.reading.part):
            item = PageItem(self._stages, turn, visit, new_record(visit, page.reading.content), page)
            if visit.outcome != Outcome.STORED:
                # `keep` may leave out a part, and still want the article.
                await item.store(new_record(visit, page.reading.content))
                item = None
        elif result.is_repeat and visit.outcome == Outcome.STORED and not visit.series and self._is_watched:
            if (record := await self._stages.load(visit)) is None:
                return attempt.given_back()
            item = PageItem(self._stages, turn, visit, record, None)
        if visit.outcome == Outcome.FAILED and request.errback:
            answer = Failure(HttpError(answer, visit.detail)) if isinstance(answer, Response) else answer  # type: ignore[no-untyped-call]
        elif not (
            item or visit.outcome == Outcome.CALLBACK or (self.needs_bodies and visit.outcome in PAGES)
        ):
            return result
        elif page and self.needs_bodies and isinstance(answer, TextResponse):
            # The spider sees what the extractor saw: the rendered page, in the same encoding.
            answer = answer.replace(
                body=page.capture.download.body, encoding=page.reading.content["encoding"]
            )
        scrape = Scrape(self._gate, item)
        await self._scheduler.scrape(answer, request, scrape)
        requests, scrape.requests = scrape.requests or [], None
        result = self._with_requests(attempt, request, result, requests, scrape)
        return self._after_pipelines(attempt, result, scrape)

    def _with_requests(
        self, attempt: Attempt, parent: Request, result: Visited, requests: list[Request], scrape: Scrape
    ) -> Visited:
        """They are written with the visit, and offered from there, like its links."""
        for number, request in enumerate(requests):
            try:
                entry = self._callbacks.entry_of(request, f"{attempt.id} {number}", parent)
            except CodecError as error:
                logger.error("Cannot queue %s: %s.", without_secrets(request.url), error)
                scrape.spider_error = CodecError(f"a request that it yields cannot be queued, since {error}")
            else:
                result.visit.requests.append(json.dumps([entry.url, entry.request, int(request.priority)]))
        return result

    def _after_pipelines(self, attempt: Attempt, result: Visited, scrape: Scrape) -> Result:
        item, visit = scrape.item, result.visit
        written, error = item.written if item else None, scrape.item_error or scrape.spider_error
        is_unstored = item is not None and not written and not any(map(item.is_, scrape.dropped))
        if scrape.cut_short or (is_unstored and not error and compat.is_closing(self._scheduler.crawler)):
            return replace(attempt.given_back(), counted=bool(written and written.is_charged))
        if written and not scrape.item_error and attempt.run.handled_here is not None:
            # The feeds have its item, even if the callback failed after yielding it.
            attempt.run.handled_here.add(visit.id)
        if isinstance(error, CodecError):
            failed: Visited | Requeued = attempt.owed("callback", str(error))
        elif error:
            detail = one_line(without_secrets(f"{error!r} was raised while it was processed"))
            failed = attempt.failed(Fault("pipeline", detail, Blame.PAGE), of_host=False)
        elif item and is_unstored and (item.last_pipeline or scrape.lost_an_item):
            lost_before = _NEXT_PIPELINE[item.last_pipeline]
            failed = attempt.owed("pipeline", f"a pipeline before {lost_before} did not return the item")
        elif item and item.held:
            return replace(result, held_page=item.held)
        elif written:
            return replace(result, counted=written.is_charged, has_changed=written.has_changed)
        else:
            if item:
                visit.outcome = visit.answer = Outcome.UNKEPT
                visit.reason = "dropped"
            return result
        if isinstance(failed, Visited):
            failed.visit.data, failed.visit.requests = visit.data, visit.requests
        return replace(failed, counted=bool(written and written.is_charged))
