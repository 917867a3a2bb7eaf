"""What several commands have in common."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from crawler.runs.backends import Backends

CrawlName = Annotated[str, typer.Option("--crawl", metavar="NAME", help="The crawl's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Settings = Annotated[
    list[str] | None, typer.Option("-s", "--set", metavar="NAME=VALUE", help="Set a Scrapy setting.")
]
LogLevel = Annotated[
    str | None, typer.Option("-L", "--loglevel", metavar="LEVEL", help="Scrapy's log level.")
]


@contextmanager
def open_backends() -> Iterator["Backends"]:
    from crawler.config.settings import Config
    from crawler.runs.backends import Backends

    backends = Backends(Config.load())
    try:
        yield backends
    finally:
        backends.close()


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def printable(text: str) -> str:
    """A page must not steer the terminal. Offsets stay as they are."""
    return "".join(character if character.isprintable() else " " for character in text)


def scrapy_flags(settings: list[str] | None, log_level: str | None) -> list[str]:
    return [
        *(f"--set={setting}" for setting in settings or ()),
        *([f"--loglevel={log_level.upper()}"] if log_level else ()),
    ]
