"""Crawled HTML, made fit to show: it runs nothing and loads nothing."""

import copy
import re
from collections.abc import Collection
from html import escape
from urllib.parse import unquote

import nh3
from lxml.html import fragment_fromstring, tostring

from crawler.html.page import Element, Page

_HIDDEN = {
    "script",
    "noscript",
    "template",
    "title",
    "iframe",
    "noframes",
    "noembed",
    "svg",
    "math",
    "object",
}
_LAYOUT = {"class", "id", "style", "lang", "dir", "hidden", "align", "valign", "width", "height", "bgcolor"}
_SPANS = {"colspan", "rowspan"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STYLE = re.compile(r"<style.*?(?:</style>|\Z)", re.DOTALL)
_LOADS = re.compile(r"""url(?=\((?!["']?data:image/))|-set(?=\()|(?<=@)import""", re.IGNORECASE)
# CSS can spell any of those with escapes, which no page has another use for.
_ESCAPED_LETTER = re.compile(r"\\(?:[g-z]|0{0,4}(?:[4-7][0-9a-f]|2d)(?![0-9a-f])|0000[2-7])", re.IGNORECASE)
_BASE_STYLE = ":where(body){font-family:system-ui,sans-serif;line-height:1.5}:where(a){color:#1a4fb4}"
# Pages that wait for a script to show them.
_SHOWN = "opacity:1!important;visibility:visible!important"
_PLACE = "data-siftnet-at"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_article = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"},
    attributes={"*": {"id"}, "a": {"href"}, "img": {"alt"}, "ol": {"start"}, "td": _SPANS, "th": _SPANS},
    url_schemes={"http", "https"},
    url_relative="deny",
)


def _without_loads(css: str) -> str:
    return _LOADS.sub("blocked", _ESCAPED_LETTER.sub("_", css))


_snapshot = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS
    | {"style", "main", "section", "address", "font", "big", "label", "fieldset", "legend", "tfoot"}
    | {"input", "button", "select", "option", "textarea"},
    clean_content_tags=_HIDDEN,
    attributes={
        "*": {*_LAYOUT, _PLACE},
        "img": {"alt"},
        "font": {"color", "size"},
        "input": {"type", "value", "placeholder"},
        "table": {"border", "cellpadding", "cellspacing"},
        "td": _SPANS,
        "th": _SPANS,
    },
    attribute_filter=lambda _, name, value: _without_loads(value) if name == "style" else value,
    link_rel=None,
)


def article_html(html: str, urls: Collection[str] = ()) -> str:
    """A record's `html`, for a page of the console. A picture leaves only its description.

    A link to a place in the page itself, which has these `urls`, leads to that place here.
    """
    if not (cleaned := _article.clean(html)).strip():
        return ""
    root = fragment_fromstring(f"<div>{_NOT_XML.sub('', cleaned)}</div>", create_parent=True)[0]
    places = {element.attrib.pop("id"): element for element in root.iter() if element.get("id")}
    headings = {"".join(heading.text_content().split()): heading for heading in root.iter(*_HEADINGS)}
    for number, link in enumerate(root.iter("a")):
        address, mark, name = link.get("href", "").partition("#")
        if not (mark and address in urls):
            link.set("target", "_blank")
            continue
        # Only headings keep their ids in a record, and a heading's may have been on an anchor beside it.
        place = places.get(unquote(name), headings.get("".join(link.text_content().split())))
        if place is None:
            del link.attrib["href"]
        else:
            place.set("id", place.get("id") or f"place-{number}")
            link.set("href", f"#{place.get('id')}")
    return str(tostring(root, encoding="unicode")).removeprefix("<div>").removesuffix("</div>")


def snapshot_html(page: Page, numbered: bool = False) -> str:
    """The page with its own look, as far as that is inside it, and with no address left to follow.

    With `numbered`, each element says which of the page's tree it is.
    """
    text = _numbered(page) if numbered else page.text
    cleaned = _STYLE.sub(lambda found: _without_loads(found[0]), _snapshot.clean(text))
    head = f'<meta charset="utf-8"><style>{_BASE_STYLE}</style>'
    return f"<!doctype html><html{_look(page.tree)}>{head}<body{_look(page.tree.find('body'))}>{cleaned}"


def _look(element: Element | None) -> str:
    """The attributes of `html` or `body`, which the cleaning drops with those tags."""
    given = {} if element is None else dict(element.items())
    given["style"] = f"{_SHOWN};{_without_loads(str(given.get('style', '')))}"
    names = ("id", "class", "style", "bgcolor", "text", "lang", "dir", "data-theme")
    return "".join(f' {name}="{escape(str(given[name]))}"' for name in names if name in given)


def _numbered(page: Page) -> str:
    tree = copy.deepcopy(page.tree)
    for number, element in enumerate(tree.iter()):
        if isinstance(element.tag, str):
            element.set(_PLACE, str(number))
    return str(tostring(tree, encoding="unicode"))


def snapshot_policy() -> dict[str, str]:
    """A second wall, which holds whatever the cleaning missed. The console can see into it, and nothing in it runs."""
    return {
        "Content-Security-Policy": "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; "
        "img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    }
