"""What an element is to the walk that cuts a page into blocks, by its tag, classes and style."""

from functools import lru_cache
from itertools import islice

from crawler.extraction.body.blocks import BOLD, CODE, CODE_TAGS, ITALIC, LOWERED, RAISED, STRUCK
from crawler.html.page import Element

BOX, PRE, INLINE, LINK, BREAK, MEDIA, SKIP = range(7)
FLAG_TAGS = {
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("i", "em"), ITALIC),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), CODE),
    "sup": RAISED,
    "sub": LOWERED,
}
_BOX_TAGS = """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main marquee menu nav noscript ol p
    section summary table tbody td tfoot th thead tr ul
"""
_SKIPPED_TAGS = """
    annotation annotation-xml canvas datalist input link map meta noembed noframes rp rt script select style
    svg template textarea title
"""
KINDS = {
    **dict.fromkeys(("span", "font", "small", "time", "label", "button", *FLAG_TAGS), INLINE),
    **dict.fromkeys(_BOX_TAGS.split(), BOX),
    **dict.fromkeys(_SKIPPED_TAGS.split(), SKIP),
    **dict.fromkeys(CODE_TAGS, PRE),
    **dict.fromkeys(("img", "amp-img", "video", "audio", "iframe"), MEDIA),
    "a": LINK,
    "br": BREAK,
    "embed": MEDIA,
}
# Classes of what is no part of the text: screen readers' hints, permalinks, line numbers, edit links.
_UNREAD_CLASSES = """
    sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only headerlink copiable-link
    linenos lineno line-numbers-rows pre-numbering mw-editsection material-icons katex-html
"""
_CLASS_KINDS = {
    **dict.fromkeys(_UNREAD_CLASSES.split(), SKIP),
    # Doxygen and CodeMirror set code as one <div> a line.
    **dict.fromkeys(("fragment", "cm-content", "CodeMirror-code"), PRE),
}
# Classes, ids and roles. With <nav> and <footer> they hold a quarter of a page's elements, and no content.
_MENU_NAMES = """
    navigation menubar sub-menu submenu dropdown-menu mega-menu megamenu mobile-menu navbar navbar-nav nav
    site-footer contentinfo listbox onetrust-consent-sdk CybotCookiebotDialog
"""
_MENUS = frozenset(_MENU_NAMES.split())


@lru_cache(maxsize=8192)
def kind_by_class(classes: str) -> int | None:
    """The kind of element that its classes make it, if they decide that."""
    return next(filter(None, map(_CLASS_KINDS.get, classes.split())), None)


@lru_cache(maxsize=8192)
def is_menu(tag: str, name: str) -> bool:
    return tag in ("nav", "footer") or (tag != "body" and not _MENUS.isdisjoint(name.split()))


def holds_no_content(menu: Element) -> bool:
    """A tag that was never closed may hold the whole page, and a quotation's footer names its source."""
    parent = menu.getparent()
    if parent is not None and parent.tag in ("blockquote", "figure"):
        return False
    inside = [element.tag for element in islice(menu.iter("h1", "main", "article", "p"), 9)]
    return len(inside) == inside.count("p") < 9
