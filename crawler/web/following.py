"""Indexes the crawls that people search, in a process of its own, so that no view waits for it.

The server names a crawl on the process's standard input. The process ends when that closes.
"""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time

from crawler.api.crawl import CrawlSource
from crawler.config.settings import Config
from crawler.errors import CrawlerError
from crawler.runs.backends import Backends
from crawler.runs.run import load_run

_FOLLOW_SECONDS = 600.0
_REMIND_SECONDS = 5.0
_MOST_CRAWLS = 4


class Follower:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._named: dict[str, float] = {}
        self._lock = threading.Lock()

    def follow(self, crawl: str) -> None:
        with self._lock:
            now = time.monotonic()
            if crawl in self._named and now - self._named[crawl] < _REMIND_SECONDS:
                return
            self._named[crawl] = now
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    bufsize=0,
                    start_new_session=True,
                )
            assert self._process.stdin
            # Without the process, each search catches up by itself.
            with contextlib.suppress(OSError):
                self._process.stdin.write(f"{crawl}\n".encode())

    def close(self) -> None:
        if self._process:
            self._process.kill()  # an index survives that at any point
            self._process.communicate()


def _follow(backends: Backends, crawl: str, stop: threading.Event) -> None:
    from crawler.search import Searcher
    from crawler.search.folder import remove_leftovers

    # A search meets the same error, and shows it.
    with contextlib.suppress(CrawlerError), Searcher(CrawlSource(backends, crawl)) as searcher:
        searcher.follow(stop)
        if load_run(backends.store, crawl) is None:
            remove_leftovers(backends.config.data_dir, crawl)
    stop.set()


def _listen(named: dict[str, float]) -> None:
    for line in sys.stdin.buffer:
        named[line.decode().strip()] = time.monotonic()
    os._exit(0)


def _main() -> None:
    logging.disable(logging.WARNING)
    backends, named, stops = Backends(Config.load()), dict[str, float](), dict[str, threading.Event]()
    threading.Thread(target=_listen, args=(named,), daemon=True).start()
    while True:
        time.sleep(0.25)
        latest = sorted(named.copy().items(), key=lambda entry: -entry[1])[:_MOST_CRAWLS]
        with contextlib.suppress(CrawlerError):
            wanted = {
                crawl
                for crawl, at in latest
                if time.monotonic() - at < _FOLLOW_SECONDS and load_run(backends.store, crawl)
            }
            for crawl in stops.keys() - wanted:
                stops.pop(crawl).set()
            for crawl in wanted - stops.keys():
                stops[crawl] = threading.Event()
                threading.Thread(target=_follow, args=(backends, crawl, stops[crawl]), daemon=True).start()


if __name__ == "__main__":
    _main()
