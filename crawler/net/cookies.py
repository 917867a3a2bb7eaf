"""One worker's cookies for one run, in a jar for each site, so that none can cross to another."""

from collections.abc import Iterable, Mapping
from http.cookiejar import Cookie
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from crawler.model.sites import site_of
from crawler.model.urls import host_of, name_of
from crawler.util.recent import Recent

_MOST_FROM_ONE_RESPONSE = 50
_MOST_A_SITE = 180
_FIRST_KEPT = 30
_COOKIE_BYTES = 4096


class Cookies:
    def __init__(self) -> None:
        self._jars: Recent[str, CookieJar] = Recent(10_000)

    def remember(self, url: str, set_cookies: list[str]) -> list[list[str]]:
        """Takes a response's Set-Cookie values, and returns them as a redirect's entry carries them."""
        values = [value for value in set_cookies[:_MOST_FROM_ONE_RESPONSE] if len(value) <= _COOKIE_BYTES]
        if values:
            site = site_of(host_of(url))
            jar = self._jars.get(site)
            if jar is None:
                jar = self._jars[site] = CookieJar()
            headers = {"Set-Cookie": [value.encode("latin-1", "replace") for value in values]}
            jar.extract_cookies(Response(url, headers=headers), Request(url))
            _trim(jar)
        return [[url, value] for value in values]

    def for_browser(self, host: str) -> list[dict[str, Any]]:
        """The site's cookies, as Playwright takes them."""
        name = name_of(host)
        return [
            {
                "name": cookie.name,
                "value": cookie.value or "",
                # The jar files a host without a dot under ".local".
                "domain": name if cookie.domain == f"{name}.local" else cookie.domain,
                "path": cookie.path,
                "secure": cookie.secure,
                "httpOnly": _is_http_only(cookie),
            }
            for cookie in self._jars.get(site_of(host)) or ()
            if not cookie.is_expired()
        ]

    def from_browser(self, url: str, cookies: Iterable[Mapping[str, Any]]) -> list[list[str]]:
        """`remember`, for those of Playwright's cookies that belong to the URL's host."""
        name = name_of(host_of(url))
        values = [
            f"{cookie['name']}={cookie['value']}; Path={cookie['path']}"
            + (f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else "")
            + ("; Secure" if cookie["secure"] else "")
            + ("; HttpOnly" if cookie["httpOnly"] else "")
            for cookie in cookies
            if cookie["domain"] == name
            or (cookie["domain"].startswith(".") and f".{name}".endswith(cookie["domain"]))
        ]
        return self.remember(url, values)

    def add_to(self, request: Request) -> None:
        """A Cookie header from the options stays, before the site's own."""
        jar = self._jars.get(site_of(host_of(request.url)))
        if jar is not None:
            given = request.headers.pop(b"Cookie", None) or []
            jar.add_cookie_header(request)
            if values := [*given, *request.headers.getlist(b"Cookie")]:
                request.headers[b"Cookie"] = b"; ".join(values)


def _is_http_only(cookie: Cookie) -> bool:
    return any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly")))


def _trim(jar: CookieJar) -> None:
    """A site may set a new cookie on every page. The oldest go, but a session's come first or are HttpOnly."""
    if (excess := len(jar) - _MOST_A_SITE) > 0:
        for cookie in sorted(list(jar)[_FIRST_KEPT:], key=_is_http_only)[:excess]:
            jar.clear(cookie.domain, cookie.path, cookie.name)
