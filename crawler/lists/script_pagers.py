"""Pagers that a script writes or works, as far as the markup shows them."""

import re
from collections.abc import Iterator
from itertools import islice

from crawler.html.handlers import code_of, is_action, real_href
from crawler.html.nodes import names_of, text_of
from crawler.html.page import Element, Page
from crawler.html.shells import TRACKER
from crawler.html.visibility import is_hidden
from crawler.lists.labels import HINT, Label, label_of
from crawler.lists.paging import PAGER_NAME, in_pager

_COUNTED_CALL = re.compile(
    r"""\(\s*["']?(\d{1,5})["']?\s*,\s*["']?(\d{1,5})["']?\s*,\s*["']([\w-]{1,40})["']\s*,\s*["']\.?(s?html?|jsp|php)["']"""
)
_COUNT = re.compile(r"\b(?:count_?page|page_?count|total_?pages?)\s*=\s*[\"']?(\d{1,5})", re.IGNORECASE)
_CURRENT = re.compile(r"\b(?:cur(?:rent)?_?page|page_?index)\s*=\s*[\"']?(\d{1,5})", re.IGNORECASE)
_BUILT_NAME = re.compile(
    r"""([a-zA-Z][\w-]{0,40}?)(?:["']\s*\+\s*["'])?_["']\s*\+[^;\n]{1,60}?["']\.["'+ ]{0,8}(s?html?)"""
)
_CONTROL_TAGS = ("a", "button", "input", "li", "span", "div", "p")
_NAMED = re.compile(r"next|more|pag", re.IGNORECASE)
_OFF = re.compile(r"disab|inactive|\bno-?more|nonext|(?<![\w-])(?:no|ng-hide|hide|hidden|d-none)(?![\w-])")
_LOADS_MORE = re.compile(
    r"\W*(?:(?:load|show|view|see) (?:\d+ )?(?:more|older)(?: \w+)?|more(?: results| posts| items| news)?|older posts"
    r"|mehr (?:laden|anzeigen)"
    r"|(?:voir|afficher|charger) plus|(?:ver|cargar|mostrar) m[aá]s|(?:показать|загрузить) ещ[её]"
    r"|(?:点击|點擊)?(?:加载|加載|載入|查看|显示|顯示|展开)?更多\w{0,2}|もっと見る|더\s?보기)\W*(?:\d+\W*)?"
)
_ELSEWHERE = re.compile(
    r"carousel|slick|swiper|slide|owl-|calendar|datepick|lightbox|gallery|wizard|dropdown|\bsteps?\b"
)
_ENDLESS = re.compile(r"infinite[-_]?scroll|endless[-_]|hx-trigger=.?(?:revealed|intersect)", re.IGNORECASE)
_ON_SCROLL = re.compile(r"""['"]scroll['"]|onscroll|\.scroll\(|IntersectionObserver""")
_REQUESTS = re.compile(r"fetch\(|\.ajax\(|\$\.(?:get|post)|XMLHttpRequest|axios")
_PAGE_BOX = re.compile(r"(?<![a-z])(?:pages?|fy)(?![a-z])|fenye|pag(?:er|ing|ination)")
_PAGER_CALL = re.compile(
    r"(?:(?:create|show|write|init|build)_?[Pp]age|[Pp]ag(?:er|ing|ination))\w{0,9}\([^()]{0,60}\d"
)
_SAYS_NEXT = re.compile(r"[下后]一?[页頁]|next page", re.IGNORECASE)
LOADS_MORE = "a control that loads more"
_MOST_LOOKED_AT = 300


def written_turns(page: Page) -> dict[str, int] | None:
    """The pages `index_1.html` and so on, where a script writes them from a count, a place and a file's name.

    None if there is no such script; a last page has one, and no pages ahead.
    """
    for script in page.index.of("script"):
        code = script.text or ""
        if len(code) > 5000 or not ("htm" in code or "php" in code or "jsp" in code):
            continue
        if call := _COUNTED_CALL.search(code):
            count, at, name, ending = int(call[1]), int(call[2]), call[3], call[4]
        elif (
            (a := _COUNT.search(code))
            and (b := _CURRENT.search(code))
            and (built := _BUILT_NAME.search(code))
        ):
            count, at, name, ending = int(a[1]), int(b[1]), built[1], built[2]
        else:
            continue
        file = (page.url or "").partition("?")[0].rpartition("/")[2]
        is_first = file in ("", f"{name}.{ending}") and at <= 1
        if not is_first and file != f"{name}_{at}.{ending}":
            continue
        # Only the first page shows whether they count from 0 or from 1, so it names the last one.
        numbers = {at + 1, count} if is_first and at == 1 < count else {at + 1} if at + 1 < count else set()
        return {url: n - at for n in sorted(numbers) if (url := page.absolute(f"{name}_{n}.{ending}"))}
    return None


def next_control(page: Page, with_links: bool = False) -> Element | None:
    """The control that a visitor would press for more rows, if it has no address. It never speaks of a change."""
    best, most = None, 0
    for element in islice(_candidates(page.tree, with_links), _MOST_LOOKED_AT):
        rank = _rank(element)
        # Of two that say the same, the inner or later one stands at the list's end.
        if rank and rank >= most and not _is_off(element) and _is_harmless(element):
            best, most = element, rank
    if best is not None:
        return best
    return next(_next_numbers(page.tree), None)


def sign_of(control: Element) -> str:
    """A widget's "more" stands on every page of a site, so its name is part of the sign."""
    if not _LOADS_MORE.fullmatch(_text(control)):
        return "a next control with no address"
    return f"{LOADS_MORE} ({' '.join(names_of(control).split())[:40] or _text(control)})"


def says_paging(control: Element) -> bool:
    """A bare "Next" may as well turn a slide."""
    return _rank(control) > 1


def _candidates(tree: Element, with_links: bool) -> Iterator[Element]:
    for element in tree.iter(*_CONTROL_TAGS):
        tag = element.tag
        if tag == "a":
            if not real_href(element) or (with_links and _may_page(element)):
                yield element
        elif (
            tag == "button"
            or (tag == "input" and element.get("type", "").lower() in ("button", "submit"))
            or (
                len(element) < 3
                and (
                    element.get("onclick")
                    or element.get("data-siftnet-pointer")
                    or _NAMED.search(names_of(element))
                )
                and next(element.iter("a", "button"), None) is None
                and next(element.iterancestors("a", "button"), None) is None
            )
        ):
            yield element


def _may_page(link: Element) -> bool:
    """A link that says no more than "Next" may lead to another article."""
    text = (link.text or "").strip().lower()
    is_likely = len(text) < 20 and (len(link) or HINT.match(text) or _NAMED.search(names_of(link)))
    return bool(is_likely) and len(link) < 4 and says_paging(link)


def _text(element: Element) -> str:
    return (text_of(element, 60) or element.get("value", "")).lower()


def _rank(element: Element) -> int:
    text = _text(element)
    if len(text) > 40:
        return 0
    if _LOADS_MORE.fullmatch(text):
        is_bare = re.fullmatch(r"\W*(?:more|更多)\W*", text) is not None
        return 0 if is_bare and not re.search(r"load|endless|pag|list", names_of(element)) else 3
    label = label_of(element, text, forward=True)
    if label is Label.PAGE:
        return 5
    return (
        int(label) + (text in (">", "›"))
        if label >= Label.SIGN and in_pager(element)
        else int(label is Label.WORD)
    )


def _is_off(element: Element) -> bool:
    near = [element, *islice(element.iterancestors(), 1)]
    if any(
        n.get("disabled") is not None or n.get("aria-disabled") == "true" or _OFF.search(names_of(n))
        for n in near
    ):
        return True
    if "toggle" in code_of(element) or _ends_static_pager(element):
        return True
    around = [element, *islice(element.iterancestors(), 4)]
    return any(is_hidden(node) or _ELSEWHERE.search(names_of(node)) for node in around if node.tag != "body")


def _ends_static_pager(element: Element) -> bool:
    """Beside numbers that are ordinary links, a "next" with no address is the last page's."""
    boxes = [] if real_href(element) else islice(element.iterancestors(), 2)
    links = (link for box in boxes for link in islice(box.iter("a"), 30))
    return sum(bool(real_href(link)) and (link.text or "").strip().isdecimal() for link in links) >= 2


def _is_harmless(element: Element) -> bool:
    """The "Next" of a form that a visitor fills in sends what was filled in."""
    if is_action(element) or any(element.get(f"hx-{verb}") for verb in ("put", "patch", "delete")):
        return False
    form = next(element.iterancestors("form"), None)
    if form is None or in_pager(element) or label_of(element, _text(element), True) is Label.PAGE:
        return True
    fields = form.iter("input", "textarea", "select")
    return bool(_LOADS_MORE.fullmatch(_text(element))) or all(
        field.get("type") in ("hidden", "submit", "button") for field in fields
    )


def _next_numbers(tree: Element) -> Iterator[Element]:
    """In a pager of numbers alone, the one after the marked one."""
    for element in tree.iter("li", "a", "span", "button"):
        marks = f"{element.get('class', '')} {'current' * (element.get('aria-current', 'false') != 'false')}"
        following = element.getnext()
        if following is not None and re.search(r"active|curr|\b(?:cur|on)\b", marks) and in_pager(element):
            here, after = _text(element), _text(following)
            control = next(following.iter("a", "button"), following)
            if (
                here.isdecimal()
                and after == str(int(here) + 1)
                and not real_href(control)
                and not _is_off(control)
            ):
                yield control


def unwritten_part(page: Page) -> str | None:
    """Names a pager or a table that a script has yet to fill, or an endless scroll."""
    for element in page.tree.iter("div", "ul", "td", "table"):
        if element.tag == "table":
            if element.find("thead") is not None and element.find(".//td") is None:
                return "a table that a script fills"
        elif (
            len(element) < 3
            and PAGER_NAME.search(names := names_of(element))
            and not _ELSEWHERE.search(names)
        ):
            is_empty = not text_of(element, 20) and element.find(".//a") is None
            if is_empty and _is_named_in_script(page, element) and not _is_off(element):
                return "a pager that a script writes"
    if any(map(_writes_pager, page.tree.iterfind("body//script"))):
        return "a pager that a script writes"
    codes = [script.text or "" for script in page.index.of("script")]
    if _ENDLESS.search(page.text) or any(
        _ON_SCROLL.search(c) and _REQUESTS.search(c) and len(c) < 20_000 for c in codes
    ):
        return "rows that load on scrolling"
    return None


def _writes_pager(script: Element) -> bool:
    """By the box that it stands in, by what it writes, or by a call that is given numbers and speaks of pages."""
    code, box = script.text or "", script.getparent()
    if not code or len(code) > 5000 or box is None or TRACKER.search(code) or "ageview" in code.lower():
        return False
    is_in_box = _PAGE_BOX.search(names_of(box)) and len(box) < 3 and len(text_of(box, 60)) < 40
    return bool(
        is_in_box or _PAGER_CALL.search(code) or ("document.write" in code and _SAYS_NEXT.search(code))
    )


def _is_named_in_script(page: Page, element: Element) -> bool:
    """A static list of one page has an empty pager too, but no script for it."""
    if element.find("script") is not None:
        return True
    names = [name for name in (element.get("id"), *element.get("class", "").split()) if name]
    codes = [f"{script.get('src', '')} {script.text or ''}" for script in page.index.of("script")]
    return any(name in code for name in names for code in codes) or bool(element.get("id") and codes)
