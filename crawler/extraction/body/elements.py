"""What an element is to the walk that cuts a page into blocks, by its tag, classes and style."""

import re
from functools import lru_cache
from itertools import islice

from crawler.extraction.body.blocks import BOLD, CODE, CODE_TAGS, ITALIC, LINE_BREAK, LOWERED, RAISED, STRUCK
from crawler.html.page import Element
from crawler.html.visibility import HEADINGS

BOX, PRE, INLINE, LINK, BREAK, MEDIA, SKIP = range(7)
# What an element may be, which takes a closer look. Of an element's classes, the lowest kind counts.
FORMULA, CHECKBOX, ADDRESS, SIDENOTE, TABS, LISTING, EDITOR, LINE, OWN_LINE, COPY, COUNTER, STYLED = range(
    7, 19
)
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
    annotation annotation-xml canvas datalist link map meta noembed noframes rp rt script select style
    svg template textarea title
"""
KINDS = {
    **dict.fromkeys(("span", "font", "small", "time", "label", "button", *FLAG_TAGS), INLINE),
    **dict.fromkeys(_BOX_TAGS.split(), BOX),
    **dict.fromkeys(_SKIPPED_TAGS.split(), SKIP),
    **dict.fromkeys(CODE_TAGS, PRE),
    **dict.fromkeys(("img", "amp-img", "video", "audio", "iframe"), MEDIA),
    **dict.fromkeys(("math", "m:math", "mml:math", "mjx-container", "d-math"), FORMULA),
    "input": CHECKBOX,
    "d-footnote": SIDENOTE,
    "a": LINK,
    "br": BREAK,
    "embed": MEDIA,
}
# Classes of what is no part of the text: screen readers' hints, permalinks, line numbers, edit links.
_UNREAD_CLASSES = """
    sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only headerlink copiable-link
    linenos lineno line-numbers-rows pre-numbering mw-editsection material-icons line-numbers-wrapper linenodiv
    cm-gutters CodeMirror-gutter-wrapper code-snippet__line-index hljs-button crayon-toolbar mw-jump-link mw-jump
    mw-cite-backlink footnote-backref footnote-back reversefootnote ace_gutter enlighter-default ltx_tag_listingline
    ltx_note_mark ltx_tag_note ltx_note_type
"""
_CLASSES = {
    SKIP: _UNREAD_CLASSES,
    FORMULA: """katex katex-display mwe-math-element math math-inline math-display MathJax MathJax_Preview
        MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML MathJax_MathML MJXc-display
        ql-formula latex-rendered mjx-math katex-eq""",
    ADDRESS: "__cf_email__",
    SIDENOTE: """sidenote marginnote footnoteContent footnote-content footnote-text footnote mfn-note ltx_note
        modern-footnotes-footnote__note""",
    TABS: "tabbed-labels nav-tabs tabs tab-list tabs-nav",
    LISTING: "code-block codeblock code_block code sourceCode programlisting",
    # Doxygen, LaTeXML and editors set code as one <div> a line.
    EDITOR: "fragment cm-content CodeMirror-code view-lines ace_text-layer ltx_listing notion-code-block",
    LINE: "line code-line token-line cm-line ec-line highlight-line giallo-l",
    COUNTER: """views hits post-views post-views-count view-count views-count viewcount pageviews page-views read-count
        read-num click-count like-count fa-eye icon-eye bi-eye glyphicon-eye-open mdi-eye el-icon-view icon-view
        layui-icon-eye""",
    OWN_LINE: "block d-block table-row",
    COPY: "copy copy-button copy-btn copy-code copy-code-btn copy-code-button btn-copy code-copy copybtn",
}
_CLASS_KINDS = {name: kind for kind, names in _CLASSES.items() for name in names.split()}
_KNOWN = frozenset(_CLASS_KINDS)
# An accordion's question is a button inside one of these; other buttons are controls.
LABELLED_BY_BUTTON = HEADINGS | {"dt", "summary", "p"}
# The tag that each role stands for.
ROLES = {
    "tablist": "div",
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "row": "tr",
}
_DISPLAY = re.compile(r"display\s*:\s*(block|flex|inline-block|table-cell)")
# Classes, ids and roles. With <nav> and <footer> they hold a quarter of a page's elements, and no content.
_MENU_NAMES = """
    navigation menubar sub-menu submenu dropdown-menu mega-menu megamenu mobile-menu navbar navbar-nav nav
    site-footer contentinfo listbox siteSub jump-to-nav mw-navigation
"""
# Consent managers' dialogs, which may hold more prose than the page.
_CONSENT = (
    "onetrust-consent-sdk",
    "CybotCookiebotDialog",
    "didomi-host",
    "usercentrics-root",
    "qc-cmp2-container",
)
_MENUS = frozenset((*_MENU_NAMES.split(), *_CONSENT))


@lru_cache(maxsize=8192)
def kind_by_class(classes: str) -> int | None:
    """The kind of element that its classes make it, if they decide that."""
    names = classes.split()
    return None if _KNOWN.isdisjoint(names) else min(filter(None, map(_CLASS_KINDS.get, names)))


@lru_cache(maxsize=8192)
def is_menu(tag: str, name: str) -> bool:
    if "footnote" in name:
        return False
    return tag in ("nav", "footer") or (tag != "body" and not _MENUS.isdisjoint(name.split()))


def holds_no_content(menu: Element) -> bool:
    """A tag that was never closed may hold the whole page, and a quotation's footer names its source."""
    if menu.get("id") in _CONSENT:
        return True
    parent = menu.getparent()
    if parent is not None and parent.tag in ("blockquote", "figure"):
        return False
    inside = [element.tag for element in islice(menu.iter("h1", "main", "article", "p"), 9)]
    return len(inside) == inside.count("p") < 9


def gap_before(element: Element) -> str:
    """What sets an inline element off from the text before it, where its style does."""
    found = _DISPLAY.search(element.get("style", ""))
    if found is None:
        return ""
    if found[1] in ("block", "flex"):
        return LINE_BREAK
    # Animated headings make a box of each letter.
    text = element.text or ""
    return " " if len(text) > 1 and text[0].isalnum() else ""


def task_mark(box: Element) -> str:
    """For an <input> that opens a list's item. Menus and filters have checkboxes too, but working ones."""
    if box.get("type") != "checkbox" or (box.get("name") and box.get("disabled") is None):
        return ""
    if box.get("id") and box.get("disabled") is None and not (box.tail or "").strip():
        return ""
    return "[ ]" if box.get("checked") is None else "[x]"


def protected_address(element: Element) -> str | None:
    """What Cloudflare's script would show in place of "[email protected]": bytes XORed with the first."""
    try:
        key, *data = bytes.fromhex(element.get("data-cfemail", "")[:1000])
        address = bytes(byte ^ key for byte in data).decode()
    except ValueError:
        return None
    return address if address.isprintable() else None
