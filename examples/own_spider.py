"""Adds a key of its own to each page's record, and asks a shop's API about each product.

crawler init shop && cp own_spider.py shop/project/spiders/ && cd shop
scrapy crawl stock -a seeds=https://shop.example.org/ -a shelf=top -o items.jsonl
"""

import crawler


class Stock(crawler.SiteSpider):
    name = "stock"
    shelf = None  # -a shelf=top sets it, on every worker

    def parse(self, response):
        for item in super().parse(response):  # the page's record; its links are followed as usual
            item["shelf"] = self.shelf  # a key of your own is stored with the record
            yield item
        for sku in response.css("[data-sku]::attr(data-sku)").getall():
            yield response.follow(f"/api/stock/{sku}", self.stock, cb_kwargs={"sku": sku})

    def stock(self, response, sku):
        yield {"sku": sku, **response.json()}  # an item of your own goes to your pipelines and feeds
