"""The crawl's cookies as Playwright takes them, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

from crawler.model.urls import name_of
from crawler.net.jar import Cookie, Jar


def for_browser(jar: Jar, host: str) -> list[dict[str, Any]]:
    return [
        {"name": one.name, "value": one.value, "domain": one.domain, "path": one.path}
        | {"secure": one.secure, "httpOnly": one.http_only}
        for one in jar.cookies(host)
    ]


def keep_from_browser(jar: Jar, host: str, cookies: Iterable[Mapping[str, Any]]) -> None:
    """Takes only those that belong to the host."""
    found = (
        Cookie(one["name"], one["value"], one["domain"], one["path"], one["secure"], one["httpOnly"], None)
        for one in cookies
    )
    jar.add(host, [cookie for cookie in found if cookie.is_for(name_of(host))])
