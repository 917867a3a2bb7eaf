"""Every use of a name that Scrapy does not document. They are why the project pins Scrapy's minor version.

`PRIVATE_NAMES` lists them, and a test fails by name when Scrapy moves one.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import Request
from scrapy.commands import ScrapyCommand
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred

T = TypeVar("T")
Download = Callable[[Request], Awaitable[Response]]
HandleOutput = Callable[[Any, Request], Deferred[None] | None]

PRIVATE_NAMES = (
    "crawler.engine._slot.add_request",
    "crawler.engine._slot.remove_request",
    "crawler.engine._slot.closing",
    "crawler.engine._slot.nextcall.schedule",
    "crawler.engine._handle_downloader_output",
    "crawler.engine._start",
    "crawler.engine._start_error",
    "crawler.engine.downloader.active",
    "crawler.engine.downloader.handlers.download_request_async",
    "crawler.engine.downloader.middleware.middlewares",
    "crawler.engine.scraper.spidermw.process_start",
    "crawler.engine.scraper.start_itemproc_async",
    "crawler.engine.scraper.itemproc.methods",
    "crawler.engine.scraper.itemproc.middlewares",
    "crawler.extensions.middlewares",
    "command._create_crawler",
    "cookies._split_domain",
)


def intercept_output(crawler: Crawler, handle: HandleOutput) -> Callable[[Any, Request], Deferred[None]]:
    """Puts `handle` between the downloader and the spider, and returns what the engine would have called.

    Scrapy has no signal for "this request's callback and items are all done". That method's Deferred is just that.
    """
    original = crawler.engine._handle_downloader_output
    crawler.engine._handle_downloader_output = handle  # type: ignore[method-assign,assignment]
    return original


def intercept_downloads(crawler: Crawler, download: Download) -> Download:
    """Puts `download` behind the last middleware, and returns the call that reaches the download handler."""
    handlers = crawler.engine.downloader.handlers
    original = handlers.download_request_async
    handlers.download_request_async = download  # type: ignore[method-assign,assignment]
    return original


def is_closing(crawler: Crawler) -> bool:
    return crawler.engine._slot is None or crawler.engine._slot.closing is not None


@contextmanager
def counted_as_a_request(crawler: Crawler) -> Iterator[None]:
    """The engine does not close until this ends."""
    slot: Any = crawler.engine._slot
    slot.add_request(mark := object())
    try:
        yield
    finally:
        slot.remove_request(mark)


def wake_engine(crawler: Crawler) -> None:
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def active_downloads(crawler: Crawler) -> int:
    return len(crawler.engine.downloader.active)


def take_over_start(crawler: Crawler) -> None:
    """The engine then leaves the spider's `start()` alone."""
    crawler.engine._start = None


async def start_results(crawler: Crawler) -> AsyncIterator[Any]:
    """What the spider's `start()` yields, after the spider middlewares."""
    results: Any = await crawler.engine.scraper.spidermw.process_start()
    async for result in results:
        yield result


def note_start_error(crawler: Crawler) -> None:
    crawler.engine._start_error = True


async def process_item(crawler: Crawler, item: Any, after: str | None = None) -> None:
    """Takes an item that no response gave through the feeds, and the pipelines `after` the class of that name."""
    scraper: Any = crawler.engine.scraper
    if after:
        methods = list(scraper.itemproc.methods["process_item"])
        start = [type(method.__self__).__name__ for method in methods].index(after) + 1
        scraper = copy(scraper)
        scraper.itemproc = copy(scraper.itemproc)
        scraper.itemproc.methods = {"process_item": methods[start:]}
    await scraper.start_itemproc_async(item, response=None)


def pipelines(crawler: Crawler) -> list[Any]:
    return list(crawler.engine.scraper.itemproc.middlewares)


def components(crawler: Crawler, kind: type[T]) -> list[T]:
    """The extensions and downloader middlewares of one class."""
    found = (*crawler.extensions.middlewares, *crawler.engine.downloader.middleware.middlewares)
    return [component for component in found if isinstance(component, kind)]


def receiver_modules(crawler: Crawler, signals: Iterable[object]) -> set[str]:
    """The modules of the functions that listen to these signals."""
    receivers = (
        receiver for signal in signals for receiver in liveReceivers(getAllReceivers(crawler, signal))
    )
    return {getattr(receiver, "__module__", "") for receiver in receivers}


def exit_with_failure(crawler: Crawler) -> None:
    """This is the one thing, short of a traceback, that makes Scrapy's own commands exit with 1."""
    crawler.spider = None


def create_crawler(command: ScrapyCommand, spider: str) -> Crawler:
    crawler: Crawler = command._create_crawler(spider)  # type: ignore[attr-defined]
    return crawler


def use_suffix_list(split_domain: Any) -> None:
    """Scrapy's cookie middleware would download the public suffix list at its first cookie."""
    from scrapy.downloadermiddlewares import cookies

    cookies._split_domain = split_domain
