"""What the routes share while the server runs."""

import re
import threading
from datetime import date
from functools import lru_cache
from typing import Annotated

from fastapi import Depends, Request

from crawler.api.crawl import Crawl, CrawlSource
from crawler.config.options import crawl_name
from crawler.config.settings import Config
from crawler.runs.backends import Backends
from crawler.runs.run import Run, load_run
from crawler.search import Searcher
from crawler.web.access import Access
from crawler.web.catalogue import Catalogue
from crawler.web.following import Follower
from crawler.web.problems import NotFoundError
from crawler.web.refills import Refills
from crawler.web.throughput import Throughput

_OPEN_SEARCHERS = 16
_OPEN_CATALOGUES = 16
_MOVING_FILTER = re.compile(r"(?:date|published|change)[:：]", re.IGNORECASE)


class Service:
    """Building one connects to the store and the frontier, and raises if either is out of reach."""

    def __init__(self, config: Config, access: Access) -> None:
        self.access = access
        self.backends = Backends(config)
        self.store = self.backends.store
        self.backends.frontier.identity()
        self.throughput = Throughput(self.backends)
        self.follower = Follower()
        self._searchers = lru_cache(_OPEN_SEARCHERS)(self._open_searcher)
        self._stop = threading.Event()
        self._catalogues = lru_cache(_OPEN_CATALOGUES)(self._open_catalogue)
        self.refills = Refills(self.backends, self._stop)
        self._watcher = threading.Thread(target=self.throughput.watch, args=(self._stop,), daemon=True)
        self._watcher.start()

    def run(self, crawl: str) -> Run:
        run = load_run(self.store, crawl_name(crawl))
        if run is None or not run.number:
            raise NotFoundError(f"there is no crawl '{crawl}'")
        return run

    def crawl(self, run: Run) -> Crawl:
        """Not to be closed, since it shares the server's connections."""
        return Crawl(self.backends, run.crawl)

    def searcher(self, run: Run, wait: float) -> Searcher:
        """One that waits so many seconds for the index to catch up."""
        self.follower.follow(run.crawl)
        return self._searchers(run.crawl, run.identity, wait)

    def _open_searcher(self, crawl: str, identity: str, wait: float) -> Searcher:
        return Searcher(CrawlSource(self.backends, crawl), wait=wait)

    def catalogue(self, run: Run, watches: tuple[tuple[str, str], ...] = ()) -> Catalogue:
        """It has yet to catch up."""
        # What such a query matches changes with the day or the run.
        moves = any(_MOVING_FILTER.search(query) for _, query in watches)
        return self._catalogues(run.crawl, watches, (run.identity, moves and (date.today(), run.number)))

    def _open_catalogue(self, crawl: str, watches: tuple[tuple[str, str], ...], _: object) -> Catalogue:
        return Catalogue(self.store, crawl, watches)

    def delete(self, run: Run) -> None:
        # On connections of its own, so that other views are answered meanwhile.
        with Crawl(Backends(self.backends.config), run.crawl) as crawl:
            crawl.delete()
        self._searchers.cache_clear()
        self._catalogues.cache_clear()

    def close(self) -> None:
        self._stop.set()
        self.follower.close()
        self._watcher.join()
        self.backends.close()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def _run(service: Served, crawl: str) -> Run:
    return service.run(crawl)


Current = Annotated[Run, Depends(_run)]
"""The current run of the crawl that the path names."""
