"""A brief visit of one host, for its lists, feeds and search forms."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import count, islice
from urllib.parse import urljoin

from crawler.discovery.lists import Listed, fetch_list
from crawler.errors import PageError
from crawler.forms.live.client import Client
from crawler.html.forms.finder import forms_of
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.model.sites import twinless
from crawler.model.urls import host_of, split, url_key
from crawler.policy.login_urls import is_logout, looks_like_login
from crawler.search.matcher import Matcher

_SECTION = re.compile(
    r"公告|通知|公示|新闻|资讯|动态|招标|采购|政策|文件|更多|列表|tzgg|"
    r"\b(?:news|notices?|tenders?|press|announcements?|blog|releases?|archives?|updates|list|more)\b",
    re.IGNORECASE,
)
_FEED = re.compile(r"rss|atom|feed\+json")
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|zip|rar|gz|jpe?g|png|gif|mp[34])$", re.IGNORECASE)
_LEAST_ROWS, _HITS_A_HOST, _LINKS_A_PAGE = 3, 2, 500
_HALF_LIFE_DAYS = 180
_UNREAD = 0.1


@dataclass(frozen=True)
class Candidate:
    name: str
    url: str
    kind: str
    """`list`, `feed`, `scripted` or `form`."""
    fit: float = 0.0
    """From 0 to 1."""
    rows: tuple[str, ...] = ()
    matching: int = 0
    newest: str = ""


async def survey(client: Client, hits: Sequence[str], matcher: Matcher, pages: int) -> list[Candidate]:
    """Starts from an engine's hits on one host. Raises PageError if none of its pages can be read."""
    order = count()
    waiting = [(-10, next(order), url, "") for url in hits[:_HITS_A_HOST]]
    seen, found, forms = set[str](), list[Candidate](), dict[str, Candidate]()
    rows, site, error, has_read = set[str](), "", PageError("it has no page"), False
    while waiting and pages:
        rank, _, url, label = heapq.heappop(waiting)
        # A list's rows are items, and no further lists.
        if url_key(url) in seen or (url in rows and rank > -10):
            continue
        seen.add(url_key(url))
        pages -= 1
        try:
            page, listed = await fetch_list(client, url, is_list=False)
        except PageError as failure:
            error = failure
            continue
        has_read = True
        seen.add(url_key(listed.url))
        if split(listed.url)[2] == "/":
            site = listed.title or ""
        seen.update(url_key(target) for target, turn in listed.turns.items() if turn > 0)
        if (first := min(listed.turns, key=listed.turns.__getitem__, default="")) and listed.turns[first] < 0:
            heapq.heappush(waiting, (-9, next(order), first, label))
        elif candidate := _candidate(listed, label, matcher):
            found.append(candidate)
            rows.update(candidate.rows if candidate.newest else ())
        if listed.kind != "feed" and "html" in (page.media_type or "html"):
            for form in (form for form in forms_of(page, 20) if form.type == "search"):
                forms.setdefault(form.action or listed.url, Candidate("", listed.url, "form"))
            for worth, target, words in _onward(page, matcher):
                heapq.heappush(waiting, (-worth, next(order), target, words))
    if not has_read:
        raise error
    return [_named(one, site) for one in (*found, *dict.fromkeys(forms.values()))]


def _onward(page: Page, matcher: Matcher) -> Iterator[tuple[int, str, str]]:
    """The links that may lead to a list, each with how likely that is and with its words."""
    here = page.url or ""
    yield 8, urljoin(here, "/"), ""
    yield 3, urljoin(here, ".." if here.endswith("/") else "."), ""
    for link in islice(page.tree.iter("a", "link"), _LINKS_A_PAGE):
        url, words = page.absolute(link.get("href", "").partition("#")[0]), text_of(link, 80, " ")
        if not url or is_logout(url) or looks_like_login(url) or _FILE.search(split(url)[2]):
            continue
        if _FEED.search(f"{link.get('type', '')} {words if len(words) < 12 else ''}".lower()):
            yield 7, url, link.get("title", "")
        # A section's name is short, and an item's title is not.
        elif twinless(host_of(url)) == twinless(host_of(here)) and 0 < len(words.encode()) <= 36:
            is_section = bool(_SECTION.search(f"{words} {split(url)[2]}"))
            yield 1 + 3 * is_section + 2 * matcher.is_hinted_by(words), url, words


def _candidate(listed: Listed, label: str, matcher: Matcher) -> Candidate | None:
    rows, today = listed.rows, date.today().isoformat()
    if len(rows) < (1 if listed.kind == "feed" else _LEAST_ROWS):
        # Its rows need a browser, so only its name speaks for it.
        fit = _UNREAD * matcher.is_hinted_by(f"{listed.title or ''} {label}")
        return Candidate(listed.title or label, listed.url, "scripted", fit) if listed.note else None
    days = [day[:10] for row in rows if len(day := row["date"] or "") >= 10 and day[:10] <= today]
    matching = sum(matcher.is_hinted_by(row["title"] or "") for row in rows)
    name = listed.title or label
    subject = 0.8 * math.sqrt(matching / len(rows)) + 0.2 * matcher.is_hinted_by(f"{name} {label}")
    # A list that is dated and alive is worth watching; a table of contents is not.
    age = (date.today() - date.fromisoformat(max(days))).days if days else math.inf
    life = 0.3 + 0.2 * (listed.has_more or listed.kind == "feed") + 0.5 * 0.5 ** (age / _HALF_LIFE_DAYS)
    urls = tuple(row["url"] or "" for row in rows)
    return Candidate(
        name, listed.url, listed.kind, round(subject * life, 2), urls, matching, max(days, default="")
    )


def _named(candidate: Candidate, site: str) -> Candidate:
    name = (
        candidate.name
        if site and site in candidate.name
        else f"{site or host_of(candidate.url)} {candidate.name}"
    )
    return replace(candidate, name=" ".join(name.split())[:90])
