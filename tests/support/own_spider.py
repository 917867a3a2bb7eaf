"""A user's project with a subclass of the `site` spider, a callback and a pipeline."""

import json
import re

from tests.support.web import Reply

SPIDER = """
import crawler


class Shop(crawler.SiteSpider):
    name = "shop"

    def parse(self, response):
        for item in super().parse(response):
            item["shelf"] = self.shelf
            yield item
        if response.url.endswith("0"):
            sku = int(response.url.rpartition("/")[2])
            yield response.follow(f"/api/{sku}", self.stock, cb_kwargs={"sku": sku})

    def stock(self, response, sku):
        yield {"url": response.url, "sku": sku, "shelf": self.shelf, **response.json()}
"""

PIPELINES = """
import json


class Ledger:
    def process_item(self, item):
        with open("ledger.jsonl", "a") as file:
            file.write(json.dumps({name: item.get(name) for name in ("url", "sku", "shelf", "left")}) + "\\n")
        return item
"""


def write_project(project, spider=SPIDER, pipelines=PIPELINES, settings=None):
    if settings is None:
        settings = 'ITEM_PIPELINES = {"mine.pipelines.Ledger": 600}'
    files = {
        "scrapy.cfg": "[settings]\ndefault = mine.settings\n",
        "mine/__init__.py": "",
        "mine/settings.py": f'from crawler.settings import *\nSPIDER_MODULES += ["mine.spiders"]\n{settings}\n',
        "mine/spiders.py": spider,
        "mine/pipelines.py": pipelines,
    }
    for name, text in files.items():
        (project.folder / name).parent.mkdir(exist_ok=True)
        (project.folder / name).write_text(text)


def with_stock(pages):
    """Adds what the spider's callback asks for."""
    return pages | {"/api/*": lambda hit: Reply(json.dumps({"left": 7}), content_type="application/json")}


def expected_in_ledger(site):
    pages = [path for path in site.pages if path != "/api/*"]
    stock = [path.replace("/p/", "/api/") for path in pages if re.fullmatch(r"/p/\d*0", path)]
    return {site.url(path) for path in (*pages, *stock)}
