"""One worker's cookies for one run, in a jar for each site, so that none can cross to another."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from crawler.recent import Recent
from crawler.sites import site_of
from crawler.urls import host_of

_MOST_FROM_ONE_RESPONSE = 50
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
        return [[url, value] for value in values]

    def add_to(self, request: Request) -> None:
        """A Cookie header from the options stays, before the site's own."""
        jar = self._jars.get(site_of(host_of(request.url)))
        if jar is not None:
            given = request.headers.pop(b"Cookie", None) or []
            jar.add_cookie_header(request)
            if values := [*given, *request.headers.getlist(b"Cookie")]:
                request.headers[b"Cookie"] = b"; ".join(values)
