"""A tab that shows a list: it presses the next control, scrolls and opens rows, and notes what the page requests."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route

from crawler.browser.drawing import Drawing
from crawler.html.handlers import ACTION
from crawler.model.urls import origin_of, resolve, split, take_credentials, with_route
from crawler.recipes.views import Exchange

_SCRIPT = Path(__file__).with_name("lists.js").read_text("utf-8")
_KEPT_BYTES = 32 * 2**20
_OPENING_MILLISECONDS = 800


class ListTab(Drawing):
    """Once the page is drawn, `work` is given the tab."""

    work: "Callable[[ListTab], Awaitable[None]]"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.exchanges: list[Exchange] = []
        self.trouble: str | None = None
        """Why a request of the page's got no good answer."""
        self.held_back = 0
        """How many requests the clicks on rows tried to send."""
        self._is_opening = False
        self._may_navigate = False

    async def route(self, route: Route) -> None:
        request = route.request
        is_navigation = request.is_navigation_request()
        if is_navigation and not (self._may_navigate and not request.frame.parent_frame):
            await super().route(route)
            return
        kind, url = "fetch" if is_navigation else request.resource_type, resolve(request.url)
        is_data = kind in ("xhr", "fetch")
        with contextlib.suppress(BrowserError):
            is_abroad = is_navigation and (url is None or origin_of(url) != self.relay.origin)
            if url is None or is_abroad or (is_data and (self._is_opening or ACTION.search(split(url)[2]))):
                self.held_back += self._is_opening
                await (route.fulfill(status=204) if is_navigation else route.abort())
                return
            headers, body = await request.all_headers(), request.post_data_buffer
            answer = await self.relay.answer(kind, request.method, url, headers, body)
            if answer and answer.status == 200 and (is_data or (kind == "script" and "?" in url)):
                if sum(len(exchange.answer) for exchange in self.exchanges) < _KEPT_BYTES:
                    content_type = answer.headers.get("content-type")
                    self.exchanges.append(
                        Exchange(request.method, url, headers, body, answer.body, content_type)
                    )
            elif (
                is_data
                and origin_of(url) == self.relay.origin
                and (answer is None or answer.status not in (204, 404))
            ):
                self.trouble = (
                    f"{split(url)[2][:100]} {f'answered {answer.status}' if answer else 'was not fetched'}"
                )
            await (route.fulfill(**answer._asdict()) if answer else route.abort())

    async def finish(self, page: Page, deadline: asyncio.Timeout) -> None:
        self._page, self._deadline = page, deadline
        await self.settle()
        if not self.moved_to:
            self._may_navigate = True
            await self.work(self)
        self.disconnect()

    async def settle(self) -> None:
        for _ in range(5):
            # A control that submits a form takes the page away from under the look.
            with contextlib.suppress(BrowserError):
                await self._settle(self._page, self._deadline, scrolls=False)
                return
            await asyncio.sleep(0.2)

    async def _call(self, name: str, *arguments: Any) -> Any:
        return await self._page.evaluate(
            f"given => {{ {_SCRIPT}; return __siftnetList.{name}(...given) }}", arguments
        )

    async def snapshot(self) -> str | None:
        """None if it is too large."""
        html = await self._call("snapshot", 4 * self.relay.most_bytes)
        return html if isinstance(html, str) else None

    async def _reconnect(self) -> None:
        """What a click on a row sends may reach the route well after the click has returned."""
        if self._is_opening:
            await self.settle()
            self._is_opening = False

    async def press(self, mark: int) -> None:
        await self._reconnect()
        with contextlib.suppress(BrowserError):
            await self._call("press", mark)
        await self.settle()

    async def scroll(self, mark: int | None) -> None:
        await self._reconnect()
        await self._call("scroll", mark)
        await self.settle()

    async def open_row(self, mark: int) -> str | None:
        """The click sends nothing but requests for scripts, since it might be one that changes data."""
        self._is_opening = True
        self._deadline.reschedule(asyncio.get_running_loop().time() + self.relay.timeout)
        href = await self._call("open", mark, _OPENING_MILLISECONDS)
        url = resolve(href) if isinstance(href, str) else None
        return with_route(take_credentials(url)[0], href) if url else None

    async def load(self, url: str) -> None:
        await self._page.goto("about:blank")
        self._is_opening = False
        await self._page.goto(url, wait_until="commit", timeout=0)
        await self.settle()
