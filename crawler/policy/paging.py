"""Paging through a list, a thread or one article costs no depth, up to `max_paging` pages from where it began.

A page's `paged` is how many pages lie between it and the one that an ordinary link led to, negative if it is
before that one. It is the same by every way through the pager, so no order of fetching moves the cap.
"""

from collections.abc import Mapping

from crawler.model.entries import Link
from crawler.model.urls import take_credentials, url_key


def mark_paging(links: list[Link], turns: Mapping[str, int], nofollow: bool) -> list[Link]:
    """Gives the pager's links their type, in every spelling, and adds those that are no <a href>."""
    if not turns:
        return links
    urls = {take_credentials(url.partition("#")[0])[0]: turn for url, turn in turns.items()}
    by_key = {url_key(url): turn for url, turn in urls.items()}
    marked = [
        Link(link.url, "next_page", None, turn)
        if link.type == "link" and (turn := by_key.get(url_key(link.url)))
        else link
        for link in links
    ]
    present = {link.url for link in links}
    kind = "nofollow" if nofollow else "next_page"
    return marked + [Link(url, kind, None, turn) for url, turn in urls.items() if url not in present]


def turn_to(link: Link, paged: int, most: int) -> tuple[str, int]:
    """The type that a pager's link counts as, and its page's `paged`.

    Past the cap it is an ordinary link. So is one back to where paging began, such as `?page=1`.
    """
    paged += link.turn
    return "next_page" if 0 < abs(paged) <= most else "link", paged
