"""Finds the runs that a worker should serve. Its calls block."""

import time
from collections.abc import Callable

from scrapy.settings import BaseSettings

from crawler.browser.chromium import check_browser
from crawler.config.options import Options
from crawler.errors import BadInputError, CrawlerError, UnavailableError
from crawler.inputs.order import Order
from crawler.runs.active import ActiveRun
from crawler.runs.arguments import arguments_of
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import HEARTBEAT_SECONDS, IDLE, beat, forget_dead_workers, sign_off
from crawler.runs.inbox import InboxReader
from crawler.runs.run import Run, list_runs, load_run
from crawler.runs.submit import STORE_NOTE, check_frontier, check_store, options_of, submit
from crawler.runs.templates import adopt_config
from crawler.worker.guests import Guests
from crawler.worker.settings import check_handler

_SCHEDULE_SECONDS = 0.5
_RETRY_SECONDS = 30


class Membership:
    """For one crawl's next run or, with `stays`, for all runs to come: of every crawl, or `only` of one."""

    def __init__(
        self,
        backends: Backends,
        settings: BaseSettings,
        stays: bool,
        only: str | None,
        say: Callable[[str], None],
    ) -> None:
        self._backends = backends
        self._settings = settings
        self._stays = stays
        self._only = only
        self._say = say
        self._order = Order()
        self._inbox: InboxReader | None = None
        self._guests = Guests(self.put_off)
        self._for_guests: list[Run] = []
        self._serving: dict[str, Run] = {}
        self._retry_at: dict[str, float] = {}
        self._refused: dict[str, str] = {}
        self._beaten_at = self._scheduled_at = 0.0
        self._ready: list[ActiveRun] = []

    def enter(self, order: Order) -> None:
        """Starts the order's run, or joins the one that is there."""
        self._order, backends, stays, say = order, self._backends, self._stays, self._say
        only = self._only = self._only if stays else order.crawl
        self._check(order.options)
        board, store = backends.frontier.board, backends.store
        if backends.config.uses_redis:
            self._inbox = InboxReader(backends, order.spider, order, only, stays, say)
        if stays:
            forget_dead_workers(store, IDLE)
            for note in board.names(STORE_NOTE):
                if only in (None, crawl := note.removeprefix(STORE_NOTE)):
                    check_store(backends, crawl)
            say(f"Serving {f'the crawl {only!r}' if only else 'every crawl'} in {store.location}.")
        elif order.seeds:
            self._start()
        elif order.restart:
            raise BadInputError("restart needs seeds")
        else:
            check_store(backends, order.crawl)
            # A joiner's file may hold only its own proxy, say, so having no templates removes none.
            adopt_config(store, order.crawl, order.templates or None)
            self._ready = self.poll()
            if not (self._ready or self._settings.getbool("SIFTNET_GUEST")):
                inbox = f", or for an entry in {self._inbox.key}" if self._inbox else ""
                say(f"No seeds were given: waiting for a run of the crawl '{order.crawl}'{inbox}.")

    def _start(self) -> None:
        backends, order = self._backends, self._order
        # Before the run exists, so that a worker which starts beside this one finds it live.
        beat(backends.store, order.crawl, is_loading=order.more_seeds is not None)
        try:
            run, is_new = submit(backends, order)
            self._ready = [self._join(run, order.options, announce=not is_new)]
        except BadInputError:
            sign_off(backends.store, order.crawl)
            raise

    def _join(self, run: Run, asked: Options, announce: bool = True) -> ActiveRun:
        backends = self._backends
        arguments = arguments_of(backends, run, self._order.arguments)
        active = ActiveRun(backends, run, options_of(backends, run, asked), self._say, arguments)
        self._check(active.options)
        self._serving[run.crawl] = run
        if announce:
            self._say(f"Joining run {run.number} of the crawl '{run.crawl}'.")
        return active

    def _check(self, options: Options) -> None:
        check_browser(options, self._backends.config)
        check_handler(self._settings, options)

    def put_off(self, run: Run, why: str) -> None:
        """One crawl's trouble does not stop the others. It is said once, and the run is tried again later."""
        self._retry_at[run.run_id] = time.monotonic() + _RETRY_SECONDS
        self._refuse(run.run_id, f"Cannot serve the crawl '{run.crawl}': {why}")

    def start_guests(self) -> None:
        """Unlike the other calls, this one is for the event loop."""
        while self._for_guests:
            self._guests.start(self._for_guests.pop())

    def left(self, crawl: str) -> None:
        if self._stays:
            self._serving.pop(crawl, None)

    def poll(self) -> list[ActiveRun]:
        """The runs that have been joined since the last call."""
        backends, store = self._backends, self._backends.store
        if not self._ready:
            if self._inbox:
                self._inbox.take(None if self._stays else self._serving.get(self._order.crawl))
            if self._stays:
                if time.monotonic() - self._beaten_at > 2 * HEARTBEAT_SECONDS:
                    self._beaten_at = time.monotonic()
                    beat(store, IDLE)
                self._start_schedules()
                for run in list_runs(store, "running"):
                    self._try_to_join(run)
            elif not self._serving and (current := load_run(store, self._order.crawl)) and current.running:
                if current.spider == self._order.spider:
                    check_store(backends, current.crawl)
                    check_frontier(backends, current)
                    self._ready.append(self._join(current, self._order.options))
                else:
                    self.put_off(current, f"its run belongs to the spider '{current.spider}'")
        ready, self._ready = self._ready, []
        return ready

    def _start_schedules(self) -> None:
        from crawler.runs.schedules import start_due

        if time.monotonic() - self._scheduled_at > _SCHEDULE_SECONDS:
            self._scheduled_at = time.monotonic()
            start_due(self._backends, self._only, self._refuse)

    def _try_to_join(self, run: Run) -> None:
        if (
            self._only in (None, run.crawl)
            and run.crawl not in (*self._serving, *self._guests.serving)
            and time.monotonic() >= self._retry_at.get(run.run_id, 0)
        ):
            try:
                check_store(self._backends, run.crawl)
                check_frontier(self._backends, run)
                if run.spider == self._order.spider:
                    self._ready.append(self._join(run, Options()))
                elif run not in self._for_guests:
                    self._guests.check(run)
                    self._for_guests.append(run)
            except UnavailableError:
                raise
            except CrawlerError as error:
                self.put_off(run, str(error))

    def _refuse(self, what: str, message: str) -> None:
        if self._refused.get(what) != message:
            self._refused[what] = message
            self._say(message)

    def close(self) -> None:
        sign_off(self._backends.store, IDLE if self._stays else self._order.crawl)
