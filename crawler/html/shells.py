"""Tells a shell, whose content a script has yet to draw, from a page that is merely short."""

import re
from collections.abc import Iterator

from lxml import etree

from crawler.html.page import Element, Page

MOST_TEXT = 600
"""A page from which more than this was extracted is no shell, and is not looked at."""
TRACKER = re.compile(
    r"google-analytics\.com|googletagmanager\.com|googlesyndication\.com|doubleclick\.net|connect\.facebook\.net"
    r"|hm\.baidu\.com|cnzz\.com|51\.la\b|clarity\.ms|hotjar\.com|cloudflareinsights\.com|plausible\.io"
    r"|mc\.yandex\.|/(?:matomo|piwik)\.(?:js|php)"
)
_SCRIPT_TYPES = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|text/babel")
_UNSEEN = frozenset({"head", "script", "style", "noscript", "template", "svg", "select", "textarea"})
_CHROME = frozenset({"nav", "header", "footer", "aside", "a", "button", "label", "h1"})
_SHOWN = ("img", "video", "audio", "iframe", "frame", "embed", "object", "canvas", "form", "a")
_MOUNT_ID = re.compile(
    r"_*(?:\w+[-_])?(?:app|root|next|nuxt|gatsby|svelte|mount|main|content|container|article|view|outlet|redoc"
    r"|swagger-ui|posts|products|results|list)(?:[-_]?(?:root|app|container|content|body|list))?",
    re.IGNORECASE,
)
_NOT_CONTENT = re.compile(
    r"modal|dialog|popup|portal|toast|search|comment|cookie|share|\bads?[-_]|\bfb-", re.I
)
_MOUNT_TAG = re.compile(r"main|article|redoc|[\w-]+-(?:root|app|view|outlet)")
_MOUNT_ATTRIBUTES = ("ng-view", "ui-view", "data-reactroot", "data-page", "v-cloak")
_WAITING = re.compile(
    r"\b(?:loading|please wait|redirecting|chargement|cargando|wird geladen)|加载|载入|載入|請稍|请稍"
    r"|(?<!点击)跳转",
    re.IGNORECASE,
)
_NAMES_SCRIPT = re.compile(r"javascript|脚本", re.IGNORECASE)
_DEMANDS = re.compile(
    r"[ai]ble[ds]?\b|requi|need|must|without|support|turn|allow|a[ck]tiv|habilit|启用|啟用|开启|開啟|禁用|需要|支持"
    r"|打开|允许|有効|включ",
    re.IGNORECASE,
)
_TOUCHES_PAGE = re.compile(
    r"document|window|location|fetch|import|eval|html|text|append|child|query|mount|render|\$|</",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,80}\}\}")
_WRITES = re.compile(r"document\.write|\.innerHTML\s*\+?=|\.insertAdjacentHTML\(|\)\.(?:html|append)\(")
_WIDE = re.compile(r"[\u2e80-\ud7ff]")
# In letters; a Chinese character counts as three.
_NO_TEXT, _LITTLE_TEXT, _SOME_TEXT = 20, 80, 200
_SHORT_SCRIPT = 300


def is_shell(page: Page) -> bool:
    scripts = [script for script in page.tree.iter("script") if _runs(script)]
    # A login page is short by nature.
    if not scripts or any(field.get("type") == "password" for field in page.tree.iter("input")):
        return False
    texts = list(_texts(page.tree))
    own = " ".join(text for text, is_own in texts if is_own)
    if len(_PLACEHOLDER.findall(own)) >= 2 and next(page.tree.iter("code", "pre"), None) is None:
        return True
    size = _size(own)
    if size >= _SOME_TEXT:
        return False
    notices = "".join(str(text) for notice in page.tree.iter("noscript") for text in notice.itertext())
    # A page may also be about JavaScript.
    asks_for_script = _NAMES_SCRIPT.search(own) and _DEMANDS.search(own)
    if asks_for_script or (size < _LITTLE_TEXT and _NAMES_SCRIPT.search(notices)):
        return True
    if any(map(_is_empty_mount, page.tree.iter(etree.Element))):
        return True
    if size < _LITTLE_TEXT and (_WAITING.search(own) or any(_draws(script.text or "") for script in scripts)):
        return True
    is_blank = not size and sum(_size(text) for text, _ in texts) < _NO_TEXT
    return is_blank and all(
        next(e.iterancestors("noscript"), None) is not None for e in page.tree.iter(*_SHOWN)
    )


def _runs(script: Element) -> bool:
    if not _SCRIPT_TYPES.fullmatch(script.get("type", "").partition(";")[0].strip().lower()):
        return False
    code = script.get("src") or (script.text or "").strip()
    if not script.get("src") and len(code) < _SHORT_SCRIPT and not _TOUCHES_PAGE.search(code):
        return False
    return not (len(code) < 2000 and (TRACKER.search(code) or "gtag(" in code))


def _draws(code: str) -> bool:
    """A line that writes the year into a footer, or runs a clock, is too short to be the page's content."""
    return len(code) > (_SHORT_SCRIPT if "Date(" in code and "fetch" not in code else 100) and bool(
        _WRITES.search(code)
    )


def _texts(root: Element) -> Iterator[tuple[str, bool]]:
    """Each text that a visitor sees, and whether it is the page's own and not a menu's or a footer's."""
    stack = [(root, True)]
    while stack:
        element, is_own = stack.pop()
        if element.tag not in _UNSEEN and element.get("hidden") is None:
            is_own = is_own and element.tag not in _CHROME
            for text in (element.text, *(child.tail for child in element)):
                if text and not text.isspace():
                    yield text, is_own
            stack += [(child, is_own) for child in element]


def _size(text: str) -> int:
    return len("".join(text.split())) + 2 * len(_WIDE.findall(text))


def _is_empty_mount(element: Element) -> bool:
    name = element.get("id", "")[:60]
    is_named = element.tag in ("div", "section", "ul", "tbody") and _MOUNT_ID.fullmatch(name)
    if not (
        (is_named and not _NOT_CONTENT.search(name))
        or _MOUNT_TAG.fullmatch(str(element.tag)[:60])
        or any(element.get(attribute) is not None for attribute in _MOUNT_ATTRIBUTES)
    ):
        return False
    text = ""
    for count, inner in enumerate(element.iter()):
        if count > 50 or inner.tag in _SHOWN:
            return False
        text += ("" if inner.tag in _UNSEEN else inner.text or "") + ((inner.tail or "") if count else "")
    return not text.strip() or (_size(text) < _LITTLE_TEXT and bool(_WAITING.search(text)))
