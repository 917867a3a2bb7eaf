"""The Scrapy components of the `site` spider. They are defaults, so a project's own settings add to them."""

from scrapy.settings import BaseSettings

_HANDLER = "crawler.engine.handler.HttpHandler"


def wire(settings: BaseSettings) -> None:
    # Redirects, retries, robots.txt, depth and scope work per process in Scrapy; here they are the frontier's.
    stock = "scrapy.downloadermiddlewares."
    kept = {
        f"{stock}httpproxy.HttpProxyMiddleware",
        f"{stock}stats.DownloaderStats",
        f"{stock}httpcache.HttpCacheMiddleware",
    }
    middlewares = {
        path: order for path, order in settings["DOWNLOADER_MIDDLEWARES_BASE"].items() if path in kept
    }
    settings.setdict(
        {
            "SCHEDULER": "crawler.engine.scheduler.Dispatcher",
            "DOWNLOAD_HANDLERS_BASE": {"http": _HANDLER, "https": _HANDLER},
            "DOWNLOADER_MIDDLEWARES_BASE": middlewares,
            "SPIDER_MIDDLEWARES_BASE": {},
            "ITEM_PIPELINES_BASE": {
                "crawler.pipelines.extract.ExtractPipeline": 100,
                "crawler.pipelines.fingerprint.FingerprintPipeline": 300,
                "crawler.pipelines.store.StorePipeline": 500,
            },
            "CONCURRENT_REQUESTS_PER_DOMAIN": 10_000,
            # One response gives one item, and each idle slot costs a task.
            "CONCURRENT_ITEMS": 1,
            "WARN_ON_GENERATOR_RETURN_VALUE": False,
        },
        priority="spider",
    )
