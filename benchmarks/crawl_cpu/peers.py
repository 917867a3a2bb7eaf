"""The peers, each written as its own docs teach: python -m benchmarks.crawl_cpu.peers NAME SEED...

All but the floor extract with trafilatura and insert each page into MongoDB.
"""

import asyncio
import os
import sys
from urllib.parse import urlsplit


def storing():
    import pymongo
    import trafilatura

    pages = pymongo.MongoClient(os.environ["MONGO_URI"]).get_default_database().pages
    return lambda url, html: pages.insert_one({"url": url, "text": trafilatura.extract(html, url=url)})


def run_scrapy(spider, **settings):
    from scrapy.crawler import AsyncCrawlerProcess

    quiet = {"LOG_LEVEL": "WARNING", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess(quiet | settings)
    process.crawl(spider)
    process.start()


def stock(seeds):
    import scrapy
    from scrapy.linkextractors import LinkExtractor

    store, links = storing(), LinkExtractor(allow_domains=[urlsplit(seeds[0]).netloc])

    class Stock(scrapy.Spider):
        name = "stock"

        async def start(self):
            for seed in seeds:
                yield scrapy.Request(seed)

        def parse(self, response):
            store(response.url, response.text)
            yield from response.follow_all(links.extract_links(response))

    run_scrapy(
        Stock,
        SCHEDULER="scrapy_redis.scheduler.Scheduler",
        DUPEFILTER_CLASS="scrapy_redis.dupefilter.RFPDupeFilter",
        REDIS_URL=os.environ["REDIS_URL"],
    )


def floor(urls):
    """Scrapy with an empty callback, given every URL."""
    import scrapy

    class Floor(scrapy.Spider):
        name = "floor"
        start_urls = urls

        def parse(self, response):
            pass

    run_scrapy(Floor)


def crawlee(seeds):
    from crawlee.crawlers import ParselCrawler
    from crawlee.storage_clients import MemoryStorageClient

    store = storing()

    async def handle(context):
        store(context.request.url, await context.http_response.read())
        await context.enqueue_links()

    async def crawl():
        crawler = ParselCrawler(
            request_handler=handle, storage_client=MemoryStorageClient(), configure_logging=False
        )
        await crawler.run(seeds)

    asyncio.run(crawl())


if __name__ == "__main__":
    {"stock": stock, "floor": floor, "crawlee": crawlee}[sys.argv[1]](sys.argv[2:])
