"""Reads one address as a source's first page is read."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from crawler.config.options import Options
from crawler.errors import BadInputError, PageError
from crawler.forms.live.client import Client, Network
from crawler.html.forms import Submission
from crawler.html.page import Page
from crawler.html.sitemaps import feed_titles
from crawler.inputs.seeds import parse_seed
from crawler.lists.dated_links import dated_links
from crawler.model.urls import take_credentials
from crawler.model.visits import Outcome, unpack_links
from crawler.parser.reading import Download, Reading, Rules, read
from crawler.runs.backends import Backends
from crawler.runs.run import Run
from crawler.runs.submit import release
from crawler.util.redact import one_line, without_secrets

_SHOWN_ROWS = 100
_REFRESHES = 3


@dataclass
class Listed:
    url: str
    title: str | None = None
    kind: str = "list"
    """Or `feed`, or `page` for what does not look like a list."""
    rows: list[dict[str, str | None]] = field(default_factory=list)
    has_more: bool = False
    note: str | None = None
    turns: dict[str, int] = field(default_factory=dict)
    """Its pager's links: how many pages ahead each leads, or behind."""
    moved_to: str | None = None


@asynccontextmanager
async def network_for(backends: Backends, options: Options) -> AsyncIterator[Network]:
    """It waits for hosts' turns among the workers of every crawl."""
    run = Run("", "", run_id=secrets.token_hex(8))
    network = Network(backends, run, options)
    try:
        yield network
    finally:
        await network.aclose()
        await asyncio.to_thread(release, backends, run.run_id)


async def fetch_list(client: Client, url: str, is_list: bool) -> tuple[Page, Listed]:
    """Raises PageError."""
    for _ in range(_REFRESHES):
        if (page := await client.get(Submission("GET", url))) is None:
            raise PageError("the server answered HTTP 404")
        listed = await asyncio.to_thread(listed_on, page, is_list)
        if not (url := listed.moved_to or ""):
            return page, listed
    raise PageError("it keeps redirecting")


def listed_on(page: Page, is_list: bool) -> Listed:
    assert page.url and isinstance(page.body, bytes)
    download = Download(page.url, page.body, page.content_type, page.media_type or "text/html")
    reading = read(download, Rules(is_list=is_list), page)
    if not is_list and reading.content and "rows" not in reading.results and _is_short_list(page, reading):
        reading = read(download, Rules(is_list=True), page)
    if reading.outcome in (Outcome.FAILED, Outcome.BLOCKED):
        raise PageError(reading.detail or "it cannot be read")
    links = unpack_links(reading.links)
    if reading.outcome == Outcome.SITEMAP:
        title, titles = feed_titles(page)
        entries = [{"url": link.url, "title": titles.get(link.url), "date": link.date} for link in links]
        return Listed(page.url, title, "feed", entries)
    rows = [dict(zip(("url", "title", "date"), row, strict=True)) for row in reading.results.get("rows", ())]
    turns = {link.url: link.turn for link in links if link.type == "next_page"}
    needs_browser = reading.list_sign or (reading.is_shell and "a page that a script draws")
    return Listed(
        page.url,
        reading.opening[0] or None,
        "list" if rows else "page",
        rows,
        has_more="next" in reading.results or any(turn > 0 for turn in turns.values()),
        note=f"it has {needs_browser}: a run reads that with a browser" if needs_browser else None,
        turns=turns,
        moved_to=reading.target,
    )


def _is_short_list(page: Page, reading: Reading) -> bool:
    """The extractor takes a list of a few rows for an article."""
    rows = dated_links(page) if "html" in (reading.content["content_type"] or "") else []
    return len(rows) >= 3 and 2 * sum(len(row.text) for row in rows) >= len(reading.content["text"])


def preview_list(backends: Backends, typed: str) -> dict[str, Any]:
    """`url`, `title`, `kind`, `rows`, `has_more` and `note`. Like a seed, the address itself may be private."""
    if (seed := parse_seed(typed)) is None:
        raise BadInputError(f"'{one_line(without_secrets(typed), 80)}' is not an http(s) URL")

    async def fetch() -> Listed:
        async with network_for(backends, Options()) as network:
            return (await fetch_list(Client(network, [seed.host]), take_credentials(seed.url)[0], True))[1]

    listed = asyncio.run(fetch())
    shown = {name: getattr(listed, name) for name in ("url", "title", "kind", "has_more", "note")}
    return shown | {"rows": listed.rows[:_SHOWN_ROWS]}
