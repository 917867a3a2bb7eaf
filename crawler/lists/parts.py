"""Articles that run over several pages: telling a part, and which parts belong together."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from crawler.html.nodes import names_of, text_of
from crawler.html.page import Element, Page
from crawler.html.visibility import HEADINGS
from crawler.lists.paging import Pager
from crawler.lists.steps import Kind, Step, same_page, step
from crawler.lists.titles import headline_key
from crawler.model.document import Document

_SITE_SCRIPT = re.compile(r"https?://[^/]+/(?:(?:[^?]*/)?(?:index|default)\.\w+)?\?\w+=\d+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Part:
    """What one page says of its place in a series. Plain values: `Part(**asdict(part))` restores it.

    `series` is the same for all parts of one article, so it is the key to store and find them by.
    `rank` orders them. `number` is the page number that the pager shows, if it shows one.
    `named` is set where the URLs speak of pages, and not merely of a number that grows.
    `title` is the <title> without its page number; `whole` is the URL that the page gives as the article's.
    `heading` is the page's first heading, where its <title> may be no more than the site's name.
    """

    url: str
    series: str
    rank: int
    number: int | None
    previous: str | None
    next: str | None
    named: bool
    title: str
    whole: str | None
    heading: str = ""


def find_part(page: Page, pager: Pager | None = None, follows: str | None = None) -> Part | None:
    """The page's place in a series of pages, or None if it stands alone or lists several articles.

    Pass the page's `Pager` if there is one already. `follows` is the page whose pager led here, which
    places a last page that has no pager of its own.
    A part is only a candidate: `join_parts` decides.
    """
    if not page.url:
        return None
    pager = pager or Pager(page)
    following, before = pager.next, pager.previous or follows
    ahead = step(page.url, following) if following else Step(Kind.OTHER)
    behind = step(before, page.url) if before else Step(Kind.OTHER)
    series = behind.series or ahead.series
    if series is None or _lists_articles(page):
        return None
    title = headline_key(page.tree.findtext("head/title"))
    return Part(
        url=page.url,
        series=series,
        rank=behind.after if behind.series else ahead.before,
        number=pager.number,
        previous=pager.previous,
        next=following,
        named=not {ahead.kind, behind.kind}.isdisjoint({Kind.NAMED, Kind.SUFFIX}),
        title=title,
        whole=_whole(page),
        heading=_own_heading(page, title),
    )


def _own_heading(page: Page, title: str) -> str:
    """Empty if the page shows its <title> as a headline. At an address that names no article, that is a masthead."""
    names_nothing = _SITE_SCRIPT.fullmatch(page.url or "") is not None
    own = ""
    for element in page.tree.iter(*HEADINGS, "div", "p", "span", "td", "strong", "b", "font"):
        is_heading = element.tag in HEADINGS or "tit" in element.get("class", "").lower()
        if not (is_heading or (not len(element) and len(element.text or "") < 200)):
            continue
        name = headline_key(text_of(element, 200))
        if not name or any(map(_is_chrome, (element, *element.iterancestors()))):
            continue
        if name not in title:
            own = own or (name if is_heading else "")
            continue
        is_headline = 2 * len(name) > len(title) or (is_heading and title.startswith(name))
        if is_headline and not names_nothing and element.find(".//a[@href='/']") is None:
            return ""
    return own


def _is_chrome(element: Element) -> bool:
    return element.tag in ("nav", "aside", "footer") or (
        element.tag != "body" and "logo" in names_of(element).split()
    )


def _lists_articles(page: Page) -> bool:
    """A blog's front page has whole posts, and a pager too; each post's headline links to its own page."""
    posts = [
        post
        for post in page.tree.iter("article")
        if any(heading.find("a") is not None for heading in post.iter(*HEADINGS))
    ]
    return (
        len(posts) > 1
        and page.tree.find(".//article//h1") is None
        and len(posts) == len(page.tree.findall(".//article"))
    )


def _whole(page: Page) -> str | None:
    for meta in page.index.of("meta"):
        if meta.get("property") == "og:url":
            return page.absolute(meta.get("content", ""))
    canonical = page.tree.find(".//link[@rel='canonical']")
    return page.absolute(canonical.get("href", "")) if canonical is not None else None


def are_linked(a: Part, b: Part) -> bool:
    return bool((a.next and same_page(a.next, b.url)) or (b.previous and same_page(b.previous, a.url)))


def same_article(first: tuple[Part, Document], second: tuple[Part, Document]) -> bool:
    """Whether `second` is the part that follows `first` in one article. In doubt, it is not."""
    (a, one), (b, other) = first, second
    if not are_linked(a, b) or a.series != b.series or a.rank >= b.rank:
        return False
    if {one.page_type, other.page_type} & {"navigation", "forum"}:
        return False
    if (one.text, one.media) == (other.text, other.media):  # the server ignores the page number
        return False
    if one.published and other.published and one.published[:10] != other.published[:10]:
        return False
    if a.whole and a.whole == b.whole and _opens(a.whole, a, b):
        return True
    headline = headline_key(one.title)
    same_headline = bool(headline) and headline == headline_key(other.title)
    same_title = bool(a.title) and a.title == b.title
    if a.named and b.named:
        # Later parts may open with a subheading. A <title> that does not name the article is the whole site's.
        return same_headline or (same_title and (not headline or headline in a.title))
    # A number that merely grows may be an id, and the headline may be the name of the site.
    shown = a.number is not None and b.number == a.number + 1
    return (same_headline and (same_title or shown)) or (same_title and shown)


def _opens(url: str, a: Part, b: Part) -> bool:
    """Whether `url` is the first page of the parts' series, and not, say, the site's home page."""
    return url.rstrip("/").count("/") > 2 and step(url, b.url).series == a.series


def join_parts(parts: Iterable[tuple[Part, Document]]) -> list[list[tuple[Part, Document]]]:
    """Sorts the parts of one series, given in any order, into runs that each make one article.

    A missing part, or a page that is not the same article, ends a run; a run may be a single page.
    Of two URLs for one page (story and story?page=1), the run takes the shorter, and the other is left out.
    """
    ordered: list[tuple[Part, Document]] = []
    for entry in sorted(parts, key=lambda entry: (entry[0].rank, len(entry[0].url), entry[0].url)):
        if not (ordered and _is_twin(ordered[-1], entry)):
            ordered.append(entry)
    runs = [ordered[:1]] if ordered else []
    for before, entry in pairwise(ordered):
        if same_article(before, entry) and not _are_own_stories(runs[-1][0][0], entry[0]):
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return runs


def _are_own_stories(first: Part, later: Part) -> bool:
    """The first part of an article has the article's headline; only later ones may have a subheading instead."""
    return bool(first.heading and later.heading) and first.heading != later.heading


def _is_twin(first: tuple[Part, Document], second: tuple[Part, Document]) -> bool:
    (a, one), (b, other) = first, second
    return (a.rank == b.rank or b.rank <= 1) and (one.text, one.media) == (other.text, other.media)
