import os
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from urllib.parse import urlsplit

import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
from scrapy_redis.spiders import RedisCrawlSpider, RedisSpider


def item_of(response, **more):
    return {"path": urlsplit(response.url).path, "worker": os.getpid(), **more}


class Crawling(CrawlSpider):
    name = "crawling"
    rules = (Rule(LinkExtractor(), callback="parse_item", follow=True),)

    def __init__(self, url, **keywords):
        super().__init__(**keywords)
        self.start_urls = [url]

    def parse_item(self, response):
        yield item_of(response)

    parse_start_url = parse_item


class Listening(RedisSpider):
    name = "listening"

    def parse(self, response):
        yield item_of(response)
        yield from response.follow_all(css="a")

    def make_request_from_data(self, data):
        if data.endswith(b"/fatal") and not os.path.exists("killed"):
            open("killed", "w").close()
            os.kill(os.getpid(), 9)
        return super().make_request_from_data(data)


class ListeningCrawler(RedisCrawlSpider):
    name = "listening_crawler"
    redis_key = "shop:seeds"
    rules = (Rule(LinkExtractor(), callback="parse_item", follow=True),)

    def parse_item(self, response):
        yield item_of(response)

    parse_start_url = parse_item


class Closures(scrapy.Spider):
    """Below the first level, no request can be serialised."""

    name = "closures"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield item_of(response)
        top = not response.meta.get("depth")
        yield from response.follow_all(css="a", callback=None if top else lambda r: self.parse(r))


@dataclass
class Price:
    amount: Decimal
    day: date


CARGO = {"price": Price(Decimal("1.10"), date(2024, 2, 29)), 7: (b"\xff", {1, 2})}


class Everything(scrapy.Spider):
    name = "everything"
    allowed_domains = ("127.0.0.1",)
    custom_settings = {  # noqa: RUF012
        "ITEM_PIPELINES": {"shop.pipelines.Slow": 100, "scrapy.pipelines.files.FilesPipeline": 200},
        "FILES_STORE": "files",
        "ROBOTSTXT_OBEY": True,
        "DEPTH_LIMIT": 2,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    }

    async def start(self):
        yield {"path": "from start"}
        yield scrapy.Request(self.url)

    def parse(self, response):
        follow, seen = response.follow, self.seen
        yield follow("/cargo", self.cargo, meta={"cargo": CARGO}, cb_kwargs={"cargo": CARGO})
        for word in ("a", "b", "a"):
            yield scrapy.FormRequest(response.urljoin("/form"), formdata={"word": word}, callback=seen)
        yield scrapy.http.JsonRequest(response.urljoin("/json"), data={"n": 1}, callback=seen)
        for _ in range(2):
            yield follow("/twice", seen, dont_filter=True)
            yield follow("/once", seen)
            yield follow("/lambda", lambda response: self.seen(response))
        for path in ("/flaky", "/moved", "/private", "/missing", "/broken"):
            yield follow(path, seen, errback=self.failed)
        yield follow("/object", seen, meta={"object": object()})
        yield follow("/own-cookie", seen, cookies={"own": "1"}, meta={"cookiejar": 2})
        yield follow("/store-fails", seen, cb_kwargs={"fail": True})
        yield follow("/deep/1", self.deeper)
        yield follow("/ranks", self.ranks)
        yield scrapy.Request("data:,inline", seen, meta={"allow_offsite": True})
        yield item_of(response, file_urls=[response.urljoin("/file.txt")])

    def seen(self, response, **more):
        yield item_of(response, **more)

    def cargo(self, response, cargo):
        yield item_of(response, intact=cargo == CARGO == response.meta["cargo"])

    def deeper(self, response):
        yield response.follow(f"/deep/{response.meta['depth'] + 1}", self.deeper)

    def ranks(self, response):
        for priority in (-3, -5, -1, -4, -2):
            yield response.follow(f"/rank/{-priority}", self.seen, priority=priority)

    def failed(self, failure):
        yield item_of(failure.request, error=failure.type.__name__)
        if failure.request.url.endswith("/missing"):
            yield failure.request.replace(url=self.url + "after-errback")
