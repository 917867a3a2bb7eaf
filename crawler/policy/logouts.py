"""The links that would end a login's session."""

import re
from collections.abc import Iterator

from crawler.html.page import Element, Page
from crawler.model.entries import Link
from crawler.policy.login_urls import is_logout

_LOGOUT_LABEL = re.compile(
    r"(?:(?:log|sign)[ -]?(?:me )?(?:out|off)(?: \(.{1,40}\)| \[.{1,40})?"
    r"|(?:安全)?(?:退出|注销|註銷|登出)(?:登[录陆錄入]|系统|账[号户])?"
    r"|abmelden|ausloggen|(?:se )?d[ée]connecter|d[ée]connexion|cerrar sesi[óo]n|ログアウト|로그아웃|выйти|выход)"
)


def mark_logouts(page: Page, links: list[Link]) -> list[Link]:
    """Gives the type `logout` to the links whose text says so, whatever their URL."""
    urls = set(logout_links(page))
    return [Link(link.url, "logout") if link.url in urls else link for link in links] if urls else links


def logout_links(page: Page) -> Iterator[str]:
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
