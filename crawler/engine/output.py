"""What a callback and the item pipelines make of one response."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

if TYPE_CHECKING:
    from crawler.engine.gate import Gate


class Output:
    """Scrapy's signals do not say which lease they are about, so they are noted in the `CURRENT` one of these."""

    def __init__(self, gate: "Gate | None") -> None:
        self.gate = gate
        """The one that the pipelines' own downloads go through."""
        self.item_error: BaseException | None = None
        self.spider_error: BaseException | None = None
        self.dropped: list[Any] = []
        self.lost_an_item = False
        """Whether None came out of the last pipeline."""
        self.cut_short = False
        """Whether a download was given up because the worker is stopping."""

    @contextmanager
    def as_current(self) -> Iterator[None]:
        mark = CURRENT.set(self)
        try:
            yield
        finally:
            CURRENT.reset(mark)

    @staticmethod
    def listen(crawler: Crawler) -> None:
        crawler.signals.connect(_item_scraped, signals.item_scraped)
        crawler.signals.connect(_item_dropped, signals.item_dropped)
        crawler.signals.connect(_item_error, signals.item_error)
        crawler.signals.connect(_spider_error, signals.spider_error)


CURRENT: ContextVar[Output | None] = ContextVar("output", default=None)
"""It is set while a callback, an errback or a pipeline runs, and in the tasks that they start."""


def _item_scraped(item: Any) -> None:
    if item is None and (output := CURRENT.get()):
        output.lost_an_item = True


def _item_dropped(item: Any) -> None:
    if output := CURRENT.get():
        output.dropped.append(item)


def _item_error(failure: Failure) -> None:
    if output := CURRENT.get():
        output.item_error = failure.value


def _spider_error(failure: Failure) -> None:
    if output := CURRENT.get():
        output.spider_error = failure.value
