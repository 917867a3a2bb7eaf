"""One visit to a list in the browser: learn its recipe from two steps, or else go through it to its end."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crawler.lists import Record
from crawler.model.urls import origin_of
from crawler.parser.derivation import Observation, derive, rows_in, with_detail
from crawler.parser.pool import ParserPool
from crawler.parser.reading import Download, Rules
from crawler.recipes.views import ShownRow, View, view_of
from crawler.templates.recipe import Recipe

if TYPE_CHECKING:
    from crawler.browser.list_tab import ListTab

MOST_SECONDS = 600
_STEPS_TO_LEARN = 2
_ROWS_TO_OPEN = 3
_LATE_SECONDS = 1.2


@dataclass
class Tour:
    """`most_pages` is how many times the list may be moved on. `may_fetch` tells the URLs that the crawl would."""

    download: Download
    rules: Rules
    parsers: ParserPool
    most_pages: int
    may_learn: bool
    is_shell: bool
    may_fetch: Callable[[str], bool]

    recipe: Recipe | None = None
    rows: dict[str, Record] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    is_static: bool = False
    """The browser showed no row that the page lacks as it is served."""
    pages: int = 1
    unfinished: str | None = None

    def __post_init__(self) -> None:
        self._began = time.monotonic()
        self._html, self._view = "", View()

    async def run(self, tab: "ListTab") -> None:
        self._tab = tab
        views = [await self._look()]
        while len(views) <= _STEPS_TO_LEARN and await self._advance(views):
            views.append(self._view)
        has_ended = len(views) <= _STEPS_TO_LEARN
        self._collect(*views)
        unlinked = [row for row in self._view.rows if not row.record.url and row.mark is not None]
        unlinked = unlinked if 2 * len(unlinked) > len(self._view.rows) else []
        opened = await self._open(unlinked[-1:] + unlinked[: _ROWS_TO_OPEN - 1])
        seen = Observation(self.download, self.rules, views, list(tab.exchanges))
        derived = await self.parsers.run(derive, seen)
        if derived.recipe and self.may_learn and not self.unfinished:
            self.recipe = derived.recipe
            self.recipe = await self._with_detail(derived.recipe, seen)
        elif derived.is_static and not self.unfinished:
            self.is_static = True
        elif not self.unfinished and (opened or not has_ended):
            await self._drive(derived.rows_only if opened else None, bool(opened), bool(unlinked))
        if unlinked and not opened and tab.held_back:
            self.unfinished = self.unfinished or "its rows open by a request, and have no address"

    async def _drive(self, reader: Recipe | None, rows_open: bool, was_clicked: bool) -> None:
        """With a `reader`, the rows' URLs come from the answers, and no row has to be clicked."""
        reader = reader if reader and reader.link else None
        if was_clicked:
            # A click on a row may have taken the list off the screen.
            self.rows, self.pages = {}, 1
            await self._tab.load(self.download.url)
            await self._look()
        has_closed_rows = False
        while True:
            if rows_open and not reader:
                new = [row for row in self._view.rows if row.key not in self.rows and not row.record.url]
                if await self._open(new) < 0.8 * len(new):
                    has_closed_rows = True
            self._collect(self._view)
            if not await self._advance([]):
                break
        if has_closed_rows:
            self.unfinished = self.unfinished or "some of its rows did not open"
        if reader:
            read = await self.parsers.run(rows_in, reader, self.download.url, self._tab.exchanges)
            if len(urls := {record.url: record for record in read if record.url}) < 0.9 * len(self.rows):
                self.unfinished = self.unfinished or "some of its rows have no address"
            self.rows = urls

    def _collect(self, *views: View) -> None:
        for view in views:
            self.rows |= {row.key: row.record for row in view.rows if row.key not in self.rows}
            self.links = list(
                dict.fromkeys(self.links + [url for url in view.links if url not in view.pages])
            )

    async def _look(self, before: str | None = None) -> View:
        if (html := await self._tab.snapshot()) is None:
            self.unfinished = "its page grew too large"
            return self._view
        kind = "" if before else self._view.kind
        self._html, self._view = html, await self.parsers.run(view_of, html, self.download.url, kind, before)
        return self._view

    async def _advance(self, views: list[View]) -> bool:
        """Whether new rows came. The first step also shows which part of the page is the list."""
        tab, html, view = self._tab, self._html, self._view
        known = {*self.rows, *(row.key for one in (*views, view) for row in one.rows)}
        if time.monotonic() - self._began > MOST_SECONDS:
            self.unfinished = f"the browser's {MOST_SECONDS // 60} minutes for one list ran out"
        elif not views and self.pages > self.most_pages:
            self.unfinished = f"it has more than max_paging={self.most_pages} further pages"
        if self.unfinished:
            return False
        tab.trouble, is_first = None, len(views) == 1
        for way in ("press", "scroll", "wait") if view.control is not None else ("scroll", "wait"):
            if way == "press" and view.control is not None:
                await tab.press(view.control)
            elif way == "scroll":
                await tab.scroll(self._view.rows[-1].mark if self._view.rows else None)
            else:
                await asyncio.sleep(_LATE_SECONDS)
                await tab.settle()
            after = await self._look(html if is_first else None)
            if is_first and after.rows and after.kind != view.kind:
                first = await self.parsers.run(view_of, html, self.download.url, after.kind)
                if len(first.rows) < 2:
                    after = await self.parsers.run(view_of, self._html, self.download.url, view.kind)
                else:
                    views[0], known = first, {row.key for row in first.rows}
            elif is_first and not after.rows:
                after = await self.parsers.run(view_of, self._html, self.download.url, view.kind)
            self._view = after
            if any(row.key not in known for row in after.rows):
                self.pages += 1
                return True
        if (
            trouble := tab.relay.warnings.get("robots") or tab.relay.warnings.get("many")
            if tab.trouble
            else None
        ):
            self.unfinished = trouble
        elif (tab.trouble and view.control is not None) or tab.relay.closed:
            self.unfinished = f"its next page did not load ({tab.trouble or 'the site asked for a pause'})"
        elif view.rows and not self._view.rows and view.control is None and not views:
            self.unfinished = "it left the screen"
        return False

    async def _open(self, rows: list[ShownRow]) -> int:
        """Gives the rows the URLs that clicks on them lead to, and returns how many have one."""
        opened = misses = 0
        for row in rows:
            if row.mark is not None and not row.record.url and (opened or misses < 2):
                row.record.url = await self._tab.open_row(row.mark)
                opened, misses = opened + bool(row.record.url), misses + (not row.record.url)
        return opened

    async def _with_detail(self, recipe: Recipe, seen: Observation) -> Recipe:
        """Where the list is a shell, its rows' pages may be shells too, and each would need the browser."""
        url = next((record.url for record in reversed(seen.shown) if record.url), None)
        if not (
            url and self.is_shell and origin_of(url) == origin_of(self.download.url) and self.may_fetch(url)
        ):
            return recipe
        tab = self._tab
        tab.exchanges = []
        await tab.load(url)
        html = await tab.snapshot() or ""
        return await self.parsers.run(with_detail, recipe, seen, url, html, tab.exchanges)
