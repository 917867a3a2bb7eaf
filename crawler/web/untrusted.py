"""Crawled HTML, made fit to show: it runs nothing and loads nothing."""

import re
from html import escape

import nh3

from crawler.html.page import Page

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
_STYLE = re.compile(r"<style.*?(?:</style>|\Z)", re.DOTALL)
_LOADS = re.compile(r"""url(?=\((?!["']?data:image/))|-set(?=\()|(?<=@)import""", re.IGNORECASE)
# CSS can spell any of those with escapes, which no page has another use for.
_ESCAPED_LETTER = re.compile(r"\\(?:[g-z]|0{0,4}(?:[4-7][0-9a-f]|2d)(?![0-9a-f])|0000[2-7])", re.IGNORECASE)
_BASE_STYLE = "body{font-family:system-ui,sans-serif;line-height:1.5;background:#fff}a{color:#1a4fb4}"

_article = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"},
    attributes={"*": set(), "a": {"href"}, "img": {"alt"}, "ol": {"start"}, "td": _SPANS, "th": _SPANS},
    set_tag_attribute_values={"a": {"target": "_blank"}},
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
        "*": _LAYOUT,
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


def article_html(html: str) -> str:
    """A record's `html`, for a page of the console. A picture leaves only its description."""
    return _article.clean(html)


def snapshot_html(page: Page) -> str:
    """The page with its own look, as far as that is inside it, and with no address left to follow."""
    body = page.tree.find("body")
    names = "".join(f' {name}="{escape(body.get(name, ""))}"' for name in ("id", "class") if body is not None)
    cleaned = _STYLE.sub(lambda found: _without_loads(found[0]), _snapshot.clean(page.text))
    return f'<!doctype html><meta charset="utf-8"><style>{_BASE_STYLE}</style><body{names}>{cleaned}'


def snapshot_policy(readable: bool = False) -> dict[str, str]:
    """A second wall, which holds whatever the cleaning missed. `readable` lets the console see clicks in it."""
    sandbox = "sandbox allow-same-origin" if readable else "sandbox"
    return {
        "Content-Security-Policy": f"{sandbox}; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    }
