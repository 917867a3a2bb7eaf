"""Keeps the jars of Scrapy's own cookie middleware, which a plain spider's code may use, in the shared cookies."""

import json
from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import potential_domain_matches
from scrapy.utils.httpobj import urlparse_cached

from crawler.addon.run import SharedRun
from crawler.engine import compat
from crawler.model.sites import site_of
from crawler.model.urls import digest
from crawler.net.jar import Cookies
from crawler.net.shared_cookies import SharedCookies
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent


def _changes(old: Cookies, new: Cookies) -> Cookies:
    return {key: new.get(key) for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


class ScrapyJars:
    def __init__(self, crawler: Crawler, run: SharedRun, blocking: Blocking) -> None:
        self._jars = next((one.jars for one in compat.components(crawler, CookiesMiddleware)), None)
        self._run = run
        self._blocking = blocking
        self._shared = SharedCookies(run.notes)
        self._in_jar: Recent[str, Cookies] = Recent(10_000)

    def _place(self, request: Request) -> tuple[Any, str, str] | None:
        """The request's jar, its host name, and the name of its site's cookies."""
        host, key = urlparse_cached(request).hostname, request.meta.get("cookiejar")
        if self._jars is None or not host or request.meta.get("dont_merge_cookies"):
            return None
        return self._jars[key].jar, host, digest(self._run.identity.salt, repr(key), site_of(host))

    async def pull(self, request: Request) -> None:
        if place := self._place(request):
            jar, _, name = place
            await self._blocking.call(self._shared.pull, [name])
            known, self._in_jar[name] = self._in_jar.get(name) or {}, self._shared.get(name)
            for key, attributes in _changes(known, self._shared.get(name)).items():
                with suppress(KeyError):
                    jar.set_cookie(Cookie(**attributes)) if attributes else jar.clear(*json.loads(key))

    def notice(self, request: Request) -> None:
        """Notes what the request and its response did to the jar."""
        if (place := self._place(request)) is None:
            return
        jar, host, name = place
        domains, known = {*potential_domain_matches(host), f"{host}.local"}, self._in_jar.get(name) or {}
        now = {
            json.dumps([domain, path, cookie.name]): {k.lstrip("_"): v for k, v in vars(cookie).items()}
            for domain in domains
            for path, named in jar._cookies.get(domain, {}).items()
            for cookie in named.values()
        }
        if changes := _changes({k: v for k, v in known.items() if v["domain"] in domains}, now):
            self._in_jar[name] = {k: v for k, v in known.items() if v["domain"] not in domains} | now
            self._shared.change(name, changes)

    async def push(self) -> None:
        if self._shared.has_unsent:
            await self._blocking.call(self._shared.push)
