"""Keeps the jars of Scrapy's cookie middleware on the board, so that a session outlives its worker."""

import asyncio
import json
from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import potential_domain_matches
from scrapy.utils.httpobj import urlparse_cached

from crawler.addon.run import SharedRun, locked
from crawler.engine.blocking import Blocking
from crawler.model.sites import site_of
from crawler.model.urls import digest
from crawler.util.recent import Recent

Cookies = dict[str, Any]
"""A cookie's attributes by its domain, path and name. In a set of changes, None removes one."""


def _changes(old: Cookies, new: Cookies) -> Cookies:
    return {key: new.get(key) for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def _changed(cookies: Cookies, changes: Cookies) -> Cookies:
    return {key: value for key, value in (cookies | changes).items() if value}


class SharedCookies:
    """One note for each jar and site. Only changes are exchanged, so workers do not undo each other's."""

    def __init__(self, crawler: Crawler, run: SharedRun, blocking: Blocking) -> None:
        middlewares = crawler.engine.downloader.middleware.middlewares
        self._jars = next((m.jars for m in middlewares if isinstance(m, CookiesMiddleware)), None)
        self._run = run
        self._blocking = blocking
        self._known: Recent[str, Cookies] = Recent(10_000)
        self._unsent: dict[str, Cookies] = {}
        self._versions: Recent[str, int] = Recent(10_000)
        self._pushing = asyncio.Lock()

    def _place(self, request: Request) -> tuple[Any, str, str] | None:
        """The request's jar, host name and note."""
        host = urlparse_cached(request).hostname
        if self._jars is None or not host or request.meta.get("dont_merge_cookies"):
            return None
        key = request.meta.get("cookiejar")
        name = self._run.note("cookies", digest(self._run.identity.salt, repr(key), site_of(host)))
        return self._jars[key].jar, host, name

    async def pull(self, request: Request) -> None:
        if (place := self._place(request)) is None:
            return
        jar, _, name = place
        version = self._versions.get(name)
        note = await self._blocking.call(self._run.frontier.board.get, name)
        if note is None or name in self._unsent or version != self._versions.get(name):
            return  # What this worker has is newer.
        shared = json.loads(note)
        for key, attributes in _changes(self._known.get(name) or {}, shared).items():
            if attributes:
                jar.set_cookie(Cookie(**attributes))
            else:
                with suppress(KeyError):
                    jar.clear(*json.loads(key))
        self._known[name] = shared

    def notice(self, request: Request) -> None:
        """Notes what the request and its response did to the jar."""
        if (place := self._place(request)) is None:
            return
        jar, host, name = place
        domains = {*potential_domain_matches(host), f"{host}.local"}
        now = {
            json.dumps([domain, path, cookie.name]): {k.lstrip("_"): v for k, v in vars(cookie).items()}
            for domain in domains
            for path, named in jar._cookies.get(domain, {}).items()
            for cookie in named.values()
        }
        known = self._known.get(name) or {}
        if changes := _changes({k: v for k, v in known.items() if v["domain"] in domains}, now):
            self._known[name] = _changed(known, changes)
            self._unsent[name] = self._unsent.get(name, {}) | changes

    async def push(self) -> None:
        async with self._pushing:
            for name, changes in list(self._unsent.items()):
                await self._blocking.call(self._write, name, changes)
                self._versions[name] = (self._versions.get(name) or 0) + 1
                if self._unsent[name] is changes:
                    del self._unsent[name]

    def _write(self, name: str, changes: Cookies) -> None:
        board = self._run.frontier.board
        with locked(board, f"{name}:lock"):
            board.put(name, json.dumps(_changed(json.loads(board.get(name) or "{}"), changes)))
