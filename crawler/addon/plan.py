"""What Scrapy's and scrapy-redis's settings mean for the frontier."""

from scrapy.settings import BaseSettings

from crawler.config.settings import Config
from crawler.frontier.values import Plan
from crawler.model.urls import digest, name_of


def plan_of(spider: str, settings: BaseSettings) -> Plan:
    config, slots = Config(settings), settings.getdict("DOWNLOAD_SLOTS")
    delay = config.number("DOWNLOAD_DELAY")
    concurrency = int(config.number("CONCURRENT_REQUESTS_PER_DOMAIN", 1))

    def pace(host: str) -> tuple[float, int]:
        slot = slots.get(name_of(host), {})
        return float(slot.get("delay", delay)), int(slot.get("concurrency", concurrency))

    # Projects that share a Redis are told apart by this key in scrapy-redis too.
    queue = (config.text("SCHEDULER_QUEUE_KEY") or "%(spider)s:requests") % {"spider": spider}
    return Plan(
        f"addon:{digest(queue)[:16]}",
        pace,
        # Scrapy takes a class as well as its path.
        lifo=any(name in config.text("SCHEDULER_QUEUE_CLASS") for name in ("LifoQueue", "SpiderStack")),
        lease_seconds=config.number("LEASE_SECONDS"),
        error_rate=config.number("BLOOM_ERROR_RATE"),
        # The mark holds back start requests only. With no store to leave links in, refusing a page's
        # requests would keep that page, and so the whole queue, from ever being finished.
        high_water=2**50,
    )
