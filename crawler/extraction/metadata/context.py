"""A page's place in its site: its section, its lead image, and the links it offers as related."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from crawler.extraction.body.headline import key
from crawler.extraction.metadata.declared import Declared, listed
from crawler.extraction.metadata.nearby import Line, cues_of
from crawler.extraction.metadata.title import Site, segments
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page

RELATED_LINKS = 50
_ARROWS = (">", "»", "›", "→", "->", "＞")
_CRUMBS = re.compile(r"crumb|(?<!\S)(?:cur(?:rent)?[-_]?)?(?:location|position|weizhi|daohang|dqwz)(?!\S)")
_RELATED_HEADING = re.compile(
    r"related\b|see also|further reading|you (?:may|might) also"
    r"|ähnliche|mehr zum thema|siehe auch|(?:à )?lire aussi"
    r"|相[关關](?:新[闻聞]|阅读|閱讀|文章|[报報][道導]|[链鏈]接|推[荐薦]|内容|资讯)|延伸(?:阅读|閱讀)|推[荐薦](?:阅读|閱讀)",
    re.I,
)
_NO_SECTION = re.compile(
    r"home(?: ?page)?|start(?:seite)?|accueil|inicio|index|uncategori[sz]ed|allgemein|default|главная"
    r"|.*(?:首页|首頁|主页|主頁|订阅|訂閱|入驻|登录|下载).*|正文|.*[详詳]情页?|未分[类類]|[\W\d]*",
    re.I,
)
_NOT_A_PICTURE = re.compile(
    r"logo|favicon|placeholder|default[-_.]|avatar|sprite|/icons?[-_./]|blank\.", re.I
)


def find_category(
    declared: Declared, site: Site, title: str, lines: Sequence[Line], headline: Element | None
) -> str | None:
    """The section that the site files the page under; of a trail of sections, the last."""
    own = key(title)

    def is_section(name: str) -> bool:
        if len(name) > 50 or _NO_SECTION.fullmatch(name) or site.is_named(name) or "://" in name:
            return False
        return not (own.startswith(key(name)) and 2 * len(key(name)) > len(own))

    return next(filter(is_section, _sections(declared, title, lines, headline)), None)


def _sections(
    declared: Declared, title: str, lines: Sequence[Line], headline: Element | None
) -> Iterator[str]:
    yield from declared.meta("article:section", "og:article:section", "columnname", "parsely-section")
    yield from declared.linked("articleSection")
    for trail in declared.things("BreadcrumbList")[:1]:
        steps = [step for step in listed(trail.get("itemListElement"))[:20] if isinstance(step, dict)]
        yield from (declared.spell(step) or declared.spell(step.get("item")) for step in reversed(steps[1:]))
    if headline is not None and (crumbs := _breadcrumbs(headline)) is not None:
        links = [*islice(crumbs.iter("a"), 12)]
        if arrows := [index for index, link in enumerate(links) if _leads_on(link)]:
            # The bar that holds the trail may go on with other links.
            ends = len((links[arrows[-1]].tail or "").strip()) > 2
            links = links[: arrows[-1] + (1 if ends else 2)]
        names = [text_of(link, 80).strip(">»›/ ") for link in links]
        yield from reversed(names[1:] or names)
    for text, element, cues in lines:
        if element.tag == "a" and ("category" in cues or "/category/" in element.get("href", "")):
            yield text
    if not declared.title.isascii() and declared.title.startswith(title):
        # 标题_频道_网站
        trail_names = segments(declared.title[len(title) :].lstrip(" _-|"))
        yield from (name for name in trail_names[:-1] if len(name) <= 8 and not name.isascii())


def _leads_on(link: Element) -> bool:
    return (link.tail or "").strip().startswith(_ARROWS)


def _breadcrumbs(headline: Element) -> Element | None:
    """Breadcrumbs stand shortly before the headline, or before one of the boxes around it."""
    for level in (headline, *islice(headline.iterancestors(), 8)):
        for sibling in islice(level.itersiblings(preceding=True), 4):
            if sibling.tag == "head":
                return None
            for element in islice(sibling.iter("nav", "div", "ol", "ul", "p", "span", "td", "section"), 6):
                names = f"{cues_of(element)} {element.get('aria-label', '').lower()}"
                if _CRUMBS.search(names) or "位置" in (element.text or "")[:60]:
                    return element
                link = next(iter(element), None)
                if link is not None and link.tag == "a" and _leads_on(link):
                    return element
    return None


def find_lead_image(page: Page, declared: Declared, media: Iterable[dict[str, str]]) -> str | None:
    """The picture that the page offers for sharing, unless that is the site's logo; else its first."""
    offered = (
        *declared.meta(
            "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"
        ),
        *declared.linked("image", "url"),
    )
    for href in offered:
        if not _NOT_A_PICTURE.search(href.rpartition("//")[2].partition("/")[2]) and (
            url := page.absolute(href)
        ):
            return url
    return next(
        (m["url"] for m in media if m["type"] == "image" and not _NOT_A_PICTURE.search(m["url"])), None
    )


def find_related(page: Page, content_links: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    """The links in the content, then those in boxes that the page calls related."""
    own = (page.url or "").partition("#")[0]
    found: dict[str, dict[str, str]] = {}
    for link in content_links:
        url = link["url"].partition("#")[0]
        if url != own and len(found) < RELATED_LINKS:
            found.setdefault(url, link)
    for box in islice(_related_boxes(page), 3):
        for anchor in islice(box.iter("a"), 40):
            href = anchor.get("href", "#")
            if not href.startswith("#") and len(text := text_of(anchor, 200)) > 3:
                target = page.absolute(href)
                if target and target != own:
                    found.setdefault(target, {"url": target, "text": text})
    return list(found.values())


def _related_boxes(page: Page) -> Iterator[Element]:
    for heading, _, text in page.index.read(("h2", "h3", "h4", "h5"), ("",))[:150]:
        text = text or (len(heading) and heading[0].text) or ""
        if len(text) < 80 and _RELATED_HEADING.match(text.strip()):
            levels = (heading, *islice(heading.iterancestors(), 2))
            if (box := next((e for level in levels if (e := level.getnext()) is not None), None)) is not None:
                yield box
    # A wrapper of the whole page may be classed "has-related".
    yield from (box for box in page.index.with_class("related") if next(box.iter("h1"), None) is None)
