"""The Scrapy add-on that gives any spider Siftnet's frontier: `ADDONS = {"crawler.addon.Addon": 100}`."""

import logging
import os
from typing import Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.settings import BaseSettings, default_settings
from tldextract import TLDExtract

from crawler.config.settings import REDIS_SETTINGS

__all__ = ["Addon"]

logger = logging.getLogger(__name__)


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if settings["SCHEDULER"] == "crawler.engine.scheduler.Dispatcher":
            return  # The `site` spider has a frontier already.
        # Scrapy's own would download the public suffix list at the first cookie, and block the event loop.
        cookies._split_domain = TLDExtract(
            cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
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
            _replace(settings, "SCHEDULER", "crawler.addon.scheduler.Scheduler")

    def _is_a_trial(self, settings: BaseSettings) -> bool:
        """`scrapy shell`, `fetch`, `parse` and `check` must not take work from a live run."""
        start = (self._crawler.spider or self._crawler.spidercls).start
        return settings.getbool("KEEP_ALIVE") or start.__module__.startswith("scrapy.commands.")


def _replace(settings: BaseSettings, name: str, value: object) -> None:
    settings.set(name, value, settings.getpriority(name) or "addon")
