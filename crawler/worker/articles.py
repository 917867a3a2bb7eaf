"""Hands the articles that this worker has joined to Scrapy's pipelines and feeds, which saw none of their parts."""

from typing import Any

from scrapy.crawler import Crawler

from crawler.engine.blocking import Blocking
from crawler.model.records import record_of
from crawler.runs.active import ActiveRun
from crawler.store.schema import PAGES

_BATCH = 20


class JoinedArticle(dict[str, Any]):
    """A record that is stored already, so Siftnet's own pipelines let it pass."""


async def hand_on_articles(run: ActiveRun, crawler: Crawler, blocking: Blocking) -> None:
    while ids := [run.joined.popleft() for _ in range(min(len(run.joined), _BATCH))]:
        for row in (await blocking.call(run.store.get, PAGES, ids)).values():
            await crawler.engine.scraper.start_itemproc_async(JoinedArticle(record_of(row)), response=None)
