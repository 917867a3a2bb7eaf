import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.project import Project


class Shop(Project):
    """A user's own Scrapy project. Every worker appends to one feed."""

    def __init__(self, folder, **settings):
        super().__init__(folder, LEASE_SECONDS=2, **settings)
        shutil.copytree(Path(__file__).with_name("shop"), self.folder / "shop")
        (self.folder / "scrapy.cfg").write_text("[settings]\ndefault = shop.settings\n")

    def spider(self, name, url="", **settings):
        flags = [part for name, value in settings.items() for part in ("-s", f"{name}={value}")]
        return self.start("crawl", name, "-a", f"url={url}", "-o", "items.jsonl", *flags, module="scrapy")

    @property
    def items(self):
        feed = self.folder / "items.jsonl"
        return [json.loads(line) for line in feed.read_text().split("\n")[:-1]] if feed.exists() else []

    @property
    def paths(self):
        return {item["path"] for item in self.items}


@pytest.fixture(scope="session")
def open_shop(tmp_path_factory):
    return lambda **settings: closing(Shop(tmp_path_factory.mktemp("shop"), **settings))


@pytest.fixture
def embedded_shop(open_shop):
    with open_shop() as shop:
        yield shop


@pytest.fixture
def redis_shop(open_shop, redis_url):
    with open_shop(REDIS_URL=redis_url) as shop:
        yield shop
