"""The `site` spider: crawls from seeds, by the options in docs/options.md."""

from typing import Any

from crawler.worker import spider


class SiteSpider(spider.SiteSpider):
    name = "site"
    _takes_arguments = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls._takes_arguments = True
