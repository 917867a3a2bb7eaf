"""Reads stored pages again when their templates have changed, behind the views."""

import threading
from dataclasses import dataclass, field

from crawler.archive.reprocess import reprocess
from crawler.errors import CrawlerError
from crawler.parser.batch import parser_pool
from crawler.runs.backends import Backends
from crawler.runs.run import load_run
from crawler.templates import Template, TemplateSet
from crawler.web.problems import status_and_message

_POLL_SECONDS = 0.5


@dataclass
class Refill:
    waiting: list[Template] = field(default_factory=list)
    done: threading.Event = field(default_factory=threading.Event)
    pages: int = 0
    error: str | None = None


class Refills:
    """A thread for each crawl that has work. It waits while the crawl has a run."""

    def __init__(self, backends: Backends, stop: threading.Event) -> None:
        self._backends, self._stop = backends, stop
        self._lock = threading.Lock()
        self._latest: dict[str, Refill] = {}

    def of(self, crawl: str) -> Refill | None:
        return self._latest.get(crawl)

    def start(self, crawl: str, templates: list[Template]) -> Refill:
        """For the pages that any of these match: the templates as they were, and as they are."""
        with self._lock:
            if (refill := self._latest.get(crawl)) is None or refill.done.is_set():
                refill = self._latest[crawl] = Refill()
                threading.Thread(target=self._work, args=(crawl, refill), daemon=True).start()
            refill.waiting += templates
        return refill

    def _work(self, crawl: str, refill: Refill) -> None:
        try:
            while not self._stop.is_set():
                with self._lock:
                    if not (templates := list(refill.waiting)):
                        refill.done.set()
                        return
                if self._is_busy(crawl) or not self._read(crawl, refill, templates):
                    self._stop.wait(_POLL_SECONDS)
                else:
                    del refill.waiting[: len(templates)]
        except Exception as error:
            refill.error = status_and_message(error)[1]
            if not isinstance(error, CrawlerError):
                raise
        finally:
            refill.done.set()

    def _is_busy(self, crawl: str) -> bool:
        run = load_run(self._backends.store, crawl)
        return bool(run and run.running)

    def _read(self, crawl: str, refill: Refill, templates: list[Template]) -> bool:
        """Returns False if a run began meanwhile."""
        sets = [TemplateSet([template]) for template in templates]

        def takes(url: str) -> bool:
            return any(one.match(url) for one in sets)

        def progress(pages: int) -> None:
            refill.pages = pages

        try:
            with parser_pool(self._backends.config) as read_all:
                reprocess(self._backends, crawl, None, read_all, progress, takes)
        except CrawlerError:
            if not self._is_busy(crawl):
                raise
            return False
        return True
