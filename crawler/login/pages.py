"""What a page says about logging in and out. It runs in a parser process."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from crawler.html.links import find_refresh
from crawler.html.page import Element, Page
from crawler.model.entries import Link
from crawler.policy.login_urls import is_logout

if TYPE_CHECKING:
    from crawler.html import forms

MAY_ASK = re.compile(rb"""type\s{0,9}=\s{0,9}["']?password""", re.IGNORECASE)
"""A body without this has no login form, and need not be parsed to find out."""
_LOGOUT_LABEL = re.compile(
    r"(?:(?:log|sign)[ -]?(?:me )?(?:out|off)(?: \(.{1,40}\)| \[.{1,40})?"
    r"|(?:安全)?(?:退出|注销|註銷|登出)(?:登[录陆錄入]|系统|账[号户])?"
    r"|abmelden|ausloggen|(?:se )?d[ée]connecter|d[ée]connexion|cerrar sesi[óo]n|ログアウト|로그아웃|выйти|выход)"
)
_BARE_TEXT = 600


class LoginPage(NamedTuple):
    login: "forms.Login | None"
    """The page's likeliest login form."""
    is_bare: bool
    """Whether the page has little else to read."""
    has_logout: bool
    moves_to: str | None
    """Where a refresh leads."""


def read_login_page(body: bytes, url: str, content_type: str | None, encoding: str | None) -> LoginPage:
    from crawler.html.forms import find_login, forms_of

    page = Page(body, url, content_type, encoding)
    prose = page.tree.xpath(
        "//body//text()[not(ancestor::*[self::script or self::style or self::a or self::form or self::footer])]"
    )
    assert isinstance(prose, list)
    forms = forms_of(page)
    has_logout = any(form.action and is_logout(form.action) for form in forms) or any(_logouts(page))
    refresh = find_refresh(page)
    return LoginPage(
        find_login(forms),
        sum(len(str(text).strip().encode()) for text in prose) < _BARE_TEXT,
        has_logout,
        refresh.url if refresh and refresh.seconds <= 10 else None,
    )


def mark_logouts(page: Page, links: list[Link]) -> list[Link]:
    """Gives the type `logout` to the links whose text says so, whatever their URL."""
    urls = set(_logouts(page))
    return [Link(link.url, "logout") if link.url in urls else link for link in links] if urls else links


def _logouts(page: Page) -> Iterator[str]:
    for link in page.tree.iter("a"):
        href = link.get("href", "")
        url = page.absolute(href) if href and not href.startswith("#") else None
        if any(_LOGOUT_LABEL.fullmatch(label) for label in _labels(link)) or (url and is_logout(url)):
            yield url or href or "#"


def _labels(link: Element) -> Iterator[str]:
    image = link.find("img")
    text = "".join(map(str, link.itertext()))
    for label in (
        text,
        link.get("title"),
        link.get("aria-label"),
        None if image is None else image.get("alt"),
    ):
        if label:
            yield " ".join(label.lower().split())[:80].strip("[]【】|·»›→ ")
