"""The Scrapy add-on that gives any spider Siftnet's frontier: `ADDONS = {"crawler.addon.Addon": 100}`."""

import logging
import os
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.asyncio import is_asyncio_available
from tldextract import TLDExtract

from crawler.config.settings import REDIS_SETTINGS
from crawler.engine import compat
from crawler.engine.scheduler import Scheduler, scheduler_opened
from crawler.errors import BadInputError, CrawlerError

if TYPE_CHECKING:
    from crawler.addon.worker import Worker

__all__ = ["Addon"]

logger = logging.getLogger(__name__)


_SCHEDULER = "crawler.engine.scheduler.Scheduler"


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._worker: Worker | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if settings["SCHEDULER"] == _SCHEDULER:
            return  # A `site` spider has a frontier already.
        compat.use_suffix_list(
            TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
        )
        if not settings.get("REDIS_URL"):
            # As a setting, so that scrapy-redis's pipeline finds the same server.
            named = any(settings.get(name) for name in REDIS_SETTINGS)
            _replace(settings, "REDIS_URL", None if named else os.environ.get("REDIS_URL"))
        if str(settings["STATS_CLASS"]).startswith("scrapy_redis."):
            logger.warning("scrapy-redis's stats collector fails on this Scrapy: using Scrapy's own.")
            _replace(settings, "STATS_CLASS", default_settings.STATS_CLASS)
        if self._is_a_trial(settings):
            _replace(settings, "SCHEDULER", default_settings.SCHEDULER)
            if str(settings["DUPEFILTER_CLASS"]).startswith("scrapy_redis."):
                _replace(settings, "DUPEFILTER_CLASS", default_settings.DUPEFILTER_CLASS)
        else:
            _replace(settings, "SCHEDULER", _SCHEDULER)
            self._crawler.signals.connect(self._open, scheduler_opened)

    def _open(self, scheduler: Scheduler) -> None:
        from crawler.addon.worker import Worker

        manager = self._crawler.signals
        manager.connect(self._set_exit_status, signals.engine_stopped)
        try:
            if not is_asyncio_available():
                raise BadInputError(
                    "the add-on needs Scrapy's default, asyncio reactor: unset TWISTED_REACTOR"
                )
            scheduler.owner = self._worker = Worker(scheduler)
        except CrawlerError as error:
            logger.error("Error: %s", error)
            # A RedisSpider's idle handler would keep the spider open.
            manager.disconnect_all(signals.spider_idle)
            manager.connect(self._refuse, signals.spider_idle)

    def _refuse(self) -> None:
        raise CloseSpider("frontier_error")

    def _set_exit_status(self) -> None:
        if self._worker is None or self._worker.failed:
            compat.exit_with_failure(self._crawler)

    def _is_a_trial(self, settings: BaseSettings) -> bool:
        """`scrapy shell`, `fetch`, `parse` and `check` must not take work from a live run."""
        start = (self._crawler.spider or self._crawler.spidercls).start
        return settings.getbool("KEEP_ALIVE") or start.__module__.startswith("scrapy.commands.")


def _replace(settings: BaseSettings, name: str, value: object) -> None:
    settings.set(name, value, settings.getpriority(name) or "addon")
