"""`scrapy crawl`, with one-line errors and Siftnet's exit statuses."""

import argparse
import asyncio
import json
import logging
import sys
from collections import defaultdict
from typing import Any

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from crawler.engine import compat
from crawler.errors import BadInputError, CrawlerError
from crawler.util.redact import one_line
from crawler.worker.guests import Guests
from crawler.worker.tuning import collect_seldom

_REPEATABLE = (
    "seeds",
    "sources",
    "follow",
    "deny",
    "keep",
    "blocked_if",
    "headers",
    "proxy",
    "allow_networks",
)


def _refuse(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(BadInputError.exit_status)


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        typed = defaultdict(list)
        for name, _, value in (argument.partition("=") for argument in opts.spargs):
            typed[name].append(value)
        try:
            super().process_options(args, opts)
        except (UsageError, OSError) as error:
            _refuse(one_line(error))
        assert self.settings is not None
        level = self.settings["LOG_LEVEL"]
        if isinstance(level, str) and level not in logging.getLevelNamesMapping():
            _refuse(f"bad LOG_LEVEL '{one_line(level, 40)}': use DEBUG, INFO, WARNING, ERROR or CRITICAL")
        self._repeated = {name: typed[name] for name in _REPEATABLE if len(typed[name]) > 1}
        if args == ["site"]:
            collect_seldom()

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        if len(args) != 1 or process is None:
            super().run(args, opts)
            return
        crawler, Guests.process = compat.create_crawler(self, args[0]), process
        if any(kind.__name__ == "SiteSpider" for kind in crawler.spidercls.__mro__):
            # Scrapy would keep only the last of each.
            opts.spargs |= self._repeated
            # `crawler.crawl` gives lists and tables, which `-a` cannot.
            opts.spargs |= json.loads(opts.spargs.pop("_json", "{}"))
        crawling: Any = process.crawl(crawler, **opts.spargs)
        failures: list[BaseException] = []

        def note(task: asyncio.Future[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                failures.append(error)

        if isinstance(crawling, asyncio.Future):
            crawling.add_done_callback(note)
        else:
            crawling.addErrback(lambda failure: failures.append(failure.value))
        process.start()
        if failures and isinstance(failures[0], CrawlerError):
            print(f"Error: {failures[0]}", file=sys.stderr)
            self.exitcode = failures[0].exit_status
        elif failures:
            raise failures[0]
        else:
            worker = getattr(crawler.spider, "_siftnet_worker", None)
            self.exitcode = getattr(worker, "exit_status", int(process.bootstrap_failed))
