"""`crawler init`: a folder in which `scrapy crawl site` works, with room for your own spiders and pipelines."""

from pathlib import Path
from typing import Annotated

import typer

from crawler.errors import BadInputError

_FILES = {
    "scrapy.cfg": "[settings]\ndefault = project.settings\n",
    "project/__init__.py": "",
    "project/spiders/__init__.py": "",
    "project/settings.py": '''"""Siftnet's settings, and yours below them."""

from crawler.settings import *  # noqa: F403

SPIDER_MODULES = ["crawler.spiders", "project.spiders"]

# Siftnet's own pipelines are at 100 (extract), 300 (fingerprint) and 500 (store).
# ITEM_PIPELINES = {"project.pipelines.TitleLength": 400}
''',
    "project/pipelines.py": '''"""Your item pipelines. Switch one on in settings.py."""


class TitleLength:
    def process_item(self, item):
        item["fields"]["title_length"] = len(item["title"] or "")
        return item
''',
}


def init(folder: Annotated[Path, typer.Argument(help="Where to make the project.")] = Path()) -> None:
    """Make a Scrapy project in which `scrapy crawl site` works."""
    if taken := [name for name in _FILES if (folder / name).exists()]:
        raise BadInputError(f"{folder / taken[0]} exists already; nothing was written")
    try:
        for name, text in _FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInputError(f"cannot write to {folder}: {error.strerror}") from None
    print(
        f"Made a project in {folder.absolute()}. There, run: scrapy crawl site -a seeds=https://example.org/"
    )
