"""One page in one tab: from the HTML that the crawl downloaded to what its scripts make of it."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route, WebSocketRoute

from crawler.browser.relay import Relay
from crawler.browser.sockets import MOST_SOCKETS, bridge
from crawler.model.urls import resolve, take_credentials, with_route
from crawler.net.messages import DownloadError
from crawler.policy.retries import Blame, Fault

_LOOK_SECONDS = 0.05
# How long nothing may change before a page counts as drawn, with text and without; and how long one may keep changing.
_QUIET, _QUIET_IF_EMPTY, _RESTLESS = 0.3, 3.0, 6.0
_LITTLE_TEXT = 100
_LONGEST_SECONDS = 600.0
_CLICKING_SECONDS = 10.0


@dataclass
class Drawing:
    url: str
    body: bytes
    content_type: str
    user_agent: str
    cookies: list[Any]
    """What the browser starts with; and after a script's redirect, what it has by then."""
    relay: Relay

    html: str = ""
    links: list[str] = field(default_factory=list)
    moved_to: str | None = None
    is_thin: bool = True
    list_sign: str | None = None
    """What only the browser can see of a list that goes on."""

    def __post_init__(self) -> None:
        self._served = False
        self._sockets: list[asyncio.Task[None]] = []

    async def route(self, route: Route) -> None:
        request = route.request
        with contextlib.suppress(BrowserError):
            if not request.is_navigation_request():
                answer = await self.relay.answer(
                    request.resource_type,
                    request.method,
                    request.url,
                    await request.all_headers(),
                    request.post_data_buffer,
                )
                await (route.fulfill(**answer._asdict()) if answer else route.abort())
            elif request.frame.parent_frame:
                await route.abort()  # A frame is a link, and gets its own turn.
            elif not self._served:
                self._served = True
                await route.fulfill(body=self.body, content_type=self.content_type)
            else:
                if request.method == "GET" and not self.relay.closed and (url := resolve(request.url)):
                    self.moved_to = with_route(take_credentials(url)[0], request.url)
                await route.fulfill(status=204)  # The one answer that leaves the page where it is.

    def connect(self, socket: WebSocketRoute) -> None:
        if len(self._sockets) < MOST_SOCKETS:
            outgoing = asyncio.Queue[str | bytes]()
            socket.on_message(lambda message: None if self.relay.closed else outgoing.put_nowait(message))
            protocols = getattr(socket, "protocols", ())
            self._sockets.append(asyncio.create_task(bridge(socket, outgoing, protocols, self.relay)))

    def disconnect(self) -> None:
        self.relay.close()
        for task in self._sockets:
            task.cancel()

    async def finish(self, page: Page, deadline: asyncio.Timeout) -> None:
        """Waits for the page to settle, and takes its HTML and its links."""
        await self._settle(page, deadline)
        self.disconnect()
        if self.moved_to:
            return
        html = await page.evaluate("given => __siftnet.html(...given)", [self.url, self.relay.most_bytes])
        if not isinstance(html, str):
            size = f"{self.relay.most_bytes / 2**20:g} MiB"
            raise DownloadError(Fault("too_large", f"the rendered page is larger than {size}", Blame.FINAL))
        self.html = html
        with contextlib.suppress(BrowserError, TimeoutError):
            if await page.evaluate("__siftnet.hasClickableRows()"):
                self.list_sign = self.list_sign or "rows that open by script"
            links = await asyncio.wait_for(page.evaluate("__siftnet.links()"), _CLICKING_SECONDS)
            self.links = [link for link in links if isinstance(link, str)]

    async def _settle(self, page: Page, deadline: asyncio.Timeout, scrolls: bool = True) -> None:
        relay, last, looks, unscrolled = self.relay, None, 0, 0
        began = changed = idle = time.monotonic()
        while not (self.moved_to or relay.closed):
            # A script that never yields is noticed by the look that does not come back.
            deadline.reschedule(
                asyncio.get_running_loop().time() + relay.timeout + _CLICKING_SECONDS * (last is None)
            )
            state = length, _, is_waiting = await page.evaluate("__siftnet.state()")
            now, self.is_thin = time.monotonic(), length < _LITTLE_TEXT
            if relay.busy:
                idle = now
            if relay.busy or state != last:
                changed, last, looks = now, state, 0
            looks += 1
            quiet = _QUIET_IF_EMPTY if self.is_thin or is_waiting else _QUIET
            if now - idle > _RESTLESS:
                break
            if now - changed > quiet and looks > 3:
                if unscrolled and length - unscrolled > _LITTLE_TEXT:
                    self.list_sign = "rows that came on scrolling"
                if not scrolls or not await page.evaluate("__siftnet.scroll()"):
                    break
                unscrolled = unscrolled or length
                changed, looks = now - quiet + _QUIET, 0
            if now - began - relay.paced > relay.timeout or now - began > _LONGEST_SECONDS:
                relay.warnings["unsettled"] = "it was still loading when its time ran out"
                break
            await asyncio.sleep(_LOOK_SECONDS if now - began < 2 else 3 * _LOOK_SECONDS)
        deadline.reschedule(asyncio.get_running_loop().time() + relay.timeout + _CLICKING_SECONDS)
