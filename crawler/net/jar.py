"""Cookies, as RFC 6265 has a browser keep them. Each site's are kept apart, so that none can cross to another."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from http.cookiejar import http2time  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from crawler.model.sites import address_of, site_of
from crawler.model.urls import digest, host_of, name_of, split
from crawler.net.messages import Request, Response, Send
from crawler.util.recent import Recent

Cookies = Mapping[str, Any]
"""A site's cookies as JSON data, by domain, path and name. In a set of changes, None removes one."""

_MOST_FROM_ONE_RESPONSE, _MOST_A_SITE, _FIRST_KEPT = 50, 180, 30
_COOKIE_BYTES = 4096
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SPACE = " \t"


class Cookie(NamedTuple):
    """Each character of the name and value stands for one byte."""

    name: str
    value: str
    domain: str
    """It starts with a dot if the cookie is for subdomains too."""
    path: str
    secure: bool
    http_only: bool
    expires: float | None

    def is_for(self, name: str) -> bool:
        return name == self.domain or (self.domain.startswith(".") and f".{name}".endswith(self.domain))

    @property
    def is_live(self) -> bool:
        return self.expires is None or self.expires > time.time()


def parse_cookie(url: str, header: str) -> Cookie | None:
    """A bad attribute is ignored. None means that a browser would ignore the whole cookie."""
    pair, *rest = header.split(";")
    name, _, value = pair.partition("=") if "=" in pair else ("", "", pair)
    name, value = name.strip(_SPACE), value.strip(_SPACE)
    if len(pair) > _COOKIE_BYTES or _CONTROL.search(header) or not (name or value):
        return None
    given = {
        key.strip(_SPACE).lower(): text.strip(_SPACE) for key, _, text in (a.partition("=") for a in rest)
    }
    _, host, path, _ = split(url)
    own, domain = name_of(host), given.get("domain", "").lower().removeprefix(".")
    may_be_shared = address_of(host) is None and f".{domain}".endswith(f".{site_of(host)}")
    if domain not in ("", own) and not (may_be_shared and own.endswith(f".{domain}")):
        return None
    if re.fullmatch(r"-?[0-9]{1,18}", given.get("max-age", "")):
        expires: float | None = time.time() + int(given["max-age"])
    else:
        expires = _moment(given.get("expires", ""))
    path = given["path"] if given.get("path", "").startswith("/") else path.rpartition("/")[0] or "/"
    domain = f".{domain}" if may_be_shared else own
    return Cookie(name, value, domain, path, "secure" in given, "httponly" in given, expires)


def _moment(date: str) -> float | None:
    try:
        moment: float | None = http2time(date) if date else None
    except (ValueError, OverflowError):
        return None
    # The library reads no year before 1970, and such a date is how some servers remove a cookie.
    return 0.0 if moment is None and re.search(r"\b(?:1[6-9]\d\d|0001)\b", date) else moment


def changed(cookies: Cookies, changes: Cookies) -> Cookies:
    return {key: value for key, value in {**cookies, **changes}.items() if value}


class CookieStore:
    """Sets of cookies by name. A set is replaced, never altered, so any thread may read one."""

    def __init__(self) -> None:
        self._sets: Recent[str, Cookies] = Recent(20_000)

    def get(self, name: str) -> Cookies:
        return self._sets.get(name) or {}

    def change(self, name: str, changes: Cookies) -> None:
        self._sets[name] = changed(self.get(name), changes)


class Jar:
    """One visitor's cookies. Jars on one store see the same cookies if they have the same `session`."""

    def __init__(self, store: CookieStore | None = None, session: str = "") -> None:
        self.store = store or CookieStore()
        self.session = session

    def name_for(self, host: str) -> str:
        """The name under which the store holds the cookies of the host's site."""
        return digest(self.session, site_of(host))

    def cookies(self, host: str) -> list[Cookie]:
        """Those of the host's whole site, oldest first."""
        stored = map(Cookie._make, self.store.get(self.name_for(host)).values())
        return [cookie for cookie in stored if cookie.is_live]

    def remember(self, url: str, set_cookies: Iterable[str]) -> None:
        parsed = [parse_cookie(url, header) for header in set_cookies][:_MOST_FROM_ONE_RESPONSE]
        if parsed:
            self.add(host_of(url), filter(None, parsed))

    def add(self, host: str, cookies: Iterable[Cookie]) -> None:
        name = self.name_for(host)
        known, changes = self.store.get(name), dict[str, Any]()
        for cookie in cookies:
            key = json.dumps([cookie.domain.lstrip("."), cookie.path, cookie.name])
            changes[key] = list(cookie) if cookie.is_live else None
        # A site may set a new cookie on every page. The oldest go, but a session's come first or are HttpOnly.
        if (excess := len(kept := changed(known, changes)) - _MOST_A_SITE) > 0:
            later = sorted(list(kept)[_FIRST_KEPT:], key=lambda key: Cookie(*kept[key]).http_only)
            changes |= dict.fromkeys(later[:excess])
        if changes := {key: value for key, value in changes.items() if value != known.get(key)}:
            self.store.change(name, changes)

    def header(self, url: str, given: str | bytes | None = None) -> bytes:
        """The Cookie header for a URL, empty if there is none. What is `given` comes first, and wins."""
        scheme, host, path, _ = split(url)
        first = given.encode() if isinstance(given, str) else given or b""
        taken = {pair.partition("=")[0].strip() for pair in first.decode("latin-1").split(";") if pair}
        pairs = [
            (f"{cookie.name}={cookie.value}" if cookie.name else cookie.value).encode("latin-1", "replace")
            for cookie in sorted(self.cookies(host), key=lambda cookie: -len(cookie.path))
            if cookie.is_for(name_of(host)) and cookie.name not in taken
            if (scheme == "https" or not cookie.secure)
            and (path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/"))
        ]
        return b"; ".join(filter(None, [first, *pairs]))

    async def send(self, send: Send, request: Request) -> Response:
        """Sends the request with its cookies, and keeps those of the response."""
        if cookies := self.header(request.url, request.headers.get("Cookie")):
            request = replace(request, headers={**request.headers, "Cookie": cookies})
        response = await send(request)
        self.remember(request.url, response.header_values("Set-Cookie"))
        return response
