"""A Chromium and its tabs, through scrapy-playwright's handler. It is started again after a crash."""

import asyncio
import contextlib
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, WebSocketRoute
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from crawler.browser.chromium import QUIET_FLAGS
from crawler.browser.drawing import Drawing
from crawler.errors import BadInputError
from crawler.model.urls import host_of
from crawler.net.messages import DownloadError
from crawler.policy.retries import Blame, Fault
from crawler.util.redact import one_line

# No name or address resolves, so whatever gets past the relay (a worker's socket, a prefetch, WebRTC) goes nowhere.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_SCRIPT = Path(__file__).with_name("page.js")
_PAGES_A_TAB = 200
_OPENING_SECONDS, _CLOSING_SECONDS = 60.0, 10.0


@dataclass(eq=False)
class _Tab:
    """Each has a context of its own and serves one host, so that sites share no storage."""

    host: str
    name: str = field(default_factory=lambda: secrets.token_hex(8))
    page: Page | None = None
    drawing: Drawing | None = None
    uses: int = 0

    def connect(self, socket: WebSocketRoute) -> None:
        if self.drawing:
            self.drawing.connect(socket)


class Browser:
    def __init__(self, crawler: Crawler, path: str, tabs: int, say: Callable[[str], None]) -> None:
        self._crawler = crawler
        self._path = path
        self._say = say
        self._handler: Any = None
        self._starting = asyncio.Lock()
        self._most_tabs = tabs
        self._room = asyncio.Semaphore(tabs)
        self._idle: list[_Tab] = []
        self._busy = 0
        self._sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)

    async def draw(self, drawing: Drawing) -> None:
        """Raises DownloadError if the page fails, and BadInputError if Chromium cannot start."""
        async with self._room:
            if drawing.relay.closed:
                return
            handler = await self._start()
            host = host_of(drawing.url)
            tab = next((tab for tab in self._idle if tab.host == host), None) or _Tab(host)
            self._idle = [other for other in self._idle if other is not tab]
            self._busy += 1
            try:
                while self._idle and len(self._idle) + self._busy > self._most_tabs:
                    await self._discard(handler, self._idle.pop(0))
                await self._draw_in(handler, tab, drawing)
            finally:
                self._busy -= 1

    async def _draw_in(self, handler: Any, tab: _Tab, drawing: Drawing) -> None:
        tab.drawing, tab.uses = drawing, tab.uses + 1
        is_sound = False
        try:
            async with asyncio.timeout(_OPENING_SECONDS + drawing.relay.timeout) as deadline:
                try:
                    await handler.download_request(self._request(tab, drawing, deadline))
                    assert tab.page
                    await drawing.finish(tab.page, deadline)
                except BrowserError:
                    if not drawing.moved_to:
                        raise
                assert tab.page
                if drawing.moved_to:
                    drawing.cookies = await tab.page.context.cookies()
            with contextlib.suppress(BrowserError):
                # It stops the scripts, and makes the next hash route a fresh load.
                await tab.page.goto("about:blank", timeout=_CLOSING_SECONDS * 1000)
                is_sound = True
        except TimeoutError:
            detail = f"its scripts kept the browser busy for longer than {drawing.relay.timeout:g} s"
            raise DownloadError(Fault("timeout", detail, Blame.PAGE)) from None
        except DownloadError:
            raise
        except Exception as error:  # When its driver dies, Playwright raises a plain Exception.
            detail = f"the browser failed: {one_line(str(error).partition(chr(10))[0], 120)}"
            raise DownloadError(Fault("browser", detail, Blame.PAGE)) from None
        finally:
            drawing.disconnect()
            tab.drawing = None
            if is_sound and tab.uses < _PAGES_A_TAB and handler is self._handler:
                self._idle.append(tab)
            else:
                await self._discard(handler, tab)

    def _request(self, tab: _Tab, drawing: Drawing, deadline: asyncio.Timeout) -> Request:
        async def prepare(page: Page, _: Request) -> None:
            if page is not tab.page:
                tab.page = page
                page.on("popup", lambda popup: popup.close())
                await page.add_init_script(path=_SCRIPT)
                await page.route_web_socket("**", tab.connect)
            # The newest route is asked first, so the handler's own, which uses the network, never is.
            await page.route("**", drawing.route)
            for cookie in drawing.cookies:
                with contextlib.suppress(BrowserError):
                    await page.context.add_cookies([cookie])
            deadline.reschedule(asyncio.get_running_loop().time() + drawing.relay.timeout + _CLOSING_SECONDS)

        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page": tab.page,
            "playwright_page_init_callback": prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_context": tab.name,
            "playwright_context_kwargs": {
                "user_agent": drawing.user_agent,
                "service_workers": "block",
                "accept_downloads": False,
                "bypass_csp": True,
            },
        }
        return Request(drawing.url, meta=meta)

    async def _discard(self, handler: Any, tab: _Tab) -> None:
        try:
            if wrapper := handler.context_wrappers.get(tab.name):
                await asyncio.wait_for(wrapper.context.close(), _CLOSING_SECONDS)
        except Exception:
            if handler is self._handler:
                await self.close()

    async def _start(self) -> Any:
        async with self._starting:
            if self._handler and not (
                hasattr(self._handler, "browser") and self._handler.browser.is_connected()
            ):
                self._say("The browser crashed; starting another.")
                await self.close()
            if self._handler is None:
                self._handler = await self._launch()
            return self._handler

    async def _launch(self) -> Any:
        handler: Any = ScrapyPlaywrightDownloadHandler(self._crawler)
        config, given = handler.config, handler.config.launch_options
        # A browser elsewhere, or a context of the user's, would have a network of its own.
        config.cdp_url = config.connect_url = None
        config.browser_type_name, config.startup_context_kwargs = "chromium", {}
        handler.browser_provider_cls = PlaywrightBrowserProvider
        # PLAYWRIGHT_MAX_CONTEXTS would have a page wait for good behind the idle tabs.
        vars(handler).pop("context_semaphore", None)
        config.target_closed_max_retries = 0
        config.launch_options = {
            "executable_path": self._path,
            "chromium_sandbox": self._sandbox,
            "handle_sigint": False,
            "handle_sigterm": False,
            **given,
            "args": [*given.get("args", ()), *QUIET_FLAGS, *_NO_NETWORK],
        }
        try:
            # The handler starts on Scrapy's engine_started signal, which is long past when a first shell is met.
            await handler._launch()
            await handler._maybe_launch_browser()
        except Exception as error:
            await _close(handler)
            if self._sandbox and "sandbox" in str(error).lower():
                self._sandbox = False
                self._say("Chromium's sandbox does not work on this machine; rendering without it.")
                return await self._launch()
            cause = one_line(str(error).partition("\n")[0], 160)
            raise BadInputError(
                f"rendering needs Chromium, and {self._path} does not start: {cause}"
            ) from None
        return handler

    async def close(self) -> None:
        handler, self._handler, self._idle = self._handler, None, []
        if handler:
            await _close(handler)


async def _close(handler: Any) -> None:
    try:
        await asyncio.wait_for(handler.close(), _CLOSING_SECONDS)
    except Exception:
        with contextlib.suppress(Exception):
            await asyncio.wait_for(handler.browser_provider.close(), _CLOSING_SECONDS)
