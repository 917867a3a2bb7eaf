"""Code as highlighters mark it up: their gutters, their lines, and the name of the language."""

import re
from itertools import islice, takewhile

from crawler.html.nodes import text_of
from crawler.html.page import Element

_GUTTER = re.compile(
    r"gutter|line-?_?n(?:o|um|r)|blob-num|ln-num|-nums|listing_lines|table-cell|select-none|user-select:\s*none"
    r"|(?<![\w-])(?:lnt?|lntd|lnum|gl)(?![\w-])",
    re.I,
)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_PREFORMATTED = re.compile(r"white-space:\s*pre|display:\s*block|(?<![\w-])(?:block|whitespace-pre)(?![\w-])")
_KEEPS_LINES = re.compile(r"white-space:\s*pre(?!-)")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|highlight-source-|highlight-|brush:\s?|src-|code-snippet__)([\w+#]{1,20})"
)
_NAME = re.compile(r"[\w+#-]{1,20}")
_NO_LANGUAGE = (
    "default",
    "none",
    "text",
    "plaintext",
    "plain",
    "fix",
    "wrap",
    "wrapper",
    "container",
    "undefined",
)
# Hexo, Pandoc and highlight.js write the bare name among the classes.
_BARE_NAMES = """
    bash c clojure cpp csharp css dart diff dockerfile elixir erlang go haskell html ini java javascript js json
    jsx julia kotlin lean lisp lua makefile matlab nginx ocaml perl php powershell python r ruby rust scala sh
    shell sql swift toml ts tsx typescript xml yaml
"""
_BARE = frozenset(_BARE_NAMES.split())


def is_line_number(element: Element) -> bool:
    """For an element in code whose text opens with a digit. A number that is code has none of these signs."""
    if len(element) or not _NUMBERS.fullmatch(element.text or ""):
        return False
    if _is_marked(element):
        return True
    after, parent = element.getnext(), element.getparent()
    if parent is None or element.tail or parent.text or element.getprevious() is not None:
        return False
    if after is None:
        return (
            parent.tag not in ("pre", "code")
            and len(parent) == 1
            and not (parent.tail or "").startswith("\n")
            and _is_marked(parent)
        )
    return element.tag == "span" and after.tag == "div"


def gutter_cells(table: Element) -> list[Element]:
    """The cells of line numbers, if the table is a listing with its numbers beside it."""
    first = next(table.iter("td", "th"), None)
    code = None if first is None else first.getnext()
    if first is None or code is None or code.getnext() is not None:
        return []
    is_marked = _is_marked(first)
    if not is_marked and not (
        len(first) and all(next(c.iter("pre"), None) is not None for c in (first, code))
    ):
        return []
    numbers = "".join(map(str, islice(first.itertext(), 50))).strip()
    # Layout tables have gutters too, which are empty.
    is_numbered = bool(numbers) or "num" in first.get("class", "")
    if not is_numbered or not _NUMBERS.fullmatch(numbers) or (not is_marked and "\n" not in numbers):
        return []
    return [row[0] for row in table.iter("tr") if len(row) == 2]


def is_listing(element: Element) -> bool:
    """Whether a <code>, or a box that is named for code, is a block of code although it is no <pre>."""
    if (element.tail or "").strip() or (
        len(element) and next(element.iterdescendants("pre", "code", "table", "p"), None) is not None
    ):
        return False
    if element.get("data-lang") or _PREFORMATTED.search(
        f"{element.get('class', '')} {element.get('style', '')}"
    ):
        return True
    if len(element) and next(element.iter("br"), None) is not None:
        return True
    parent = element.getparent()
    # Sources wrap their lines inside inline code too.
    if parent is None or parent.tag not in ("div", "figure", "section", "article", "main", "body"):
        return False
    if element.tag != "code" and len(element):
        return False
    return "\n" in "".join(map(str, islice(element.itertext(), 200))).strip()


def is_styled_as_code(box: Element) -> bool:
    """Code pasted from an editor is a box in a fixed-width font that keeps its spaces; GeSHi's is a list of lines."""
    style = box.get("style", "")
    if "mono" not in style or next(box.iter("p", "pre", "table", "h1", "h2", "img"), None) is not None:
        return False
    return _KEEPS_LINES.search(style) is not None or box.find("ol/li[@class='li1']") is not None


def frame_of(pre: Element) -> list[Element]:
    """What stands in a <pre> and is no code: a bar that names the language, or Cnblogs' unmarked line numbers."""
    if not len(pre):
        return []
    parent = pre.getparent()
    if parent is not None and "cnblogs_code" in parent.get("class", ""):
        numbers = [span for span in pre if "#008080" in span.get("style", "")]
        return [span for span in numbers if (span.text or "").strip().isdecimal()]
    codes = list(islice(pre.iter("code"), 2)) if pre[0].tag == "div" else []
    if len(codes) != 1 or not (_LANGUAGE.search(names := codes[0].get("class", "")) or "hljs" in names):
        return []
    way = [codes[0], *takewhile(lambda above: above is not pre, codes[0].iterancestors())]
    bars = (bar for element in way for bar in element.itersiblings("div", preceding=True))
    return [bar for bar in bars if len(text_of(bar, 80)) < 60]


def has_code_for_lines(pre: Element) -> bool:
    """WeChat writes a <code> for each line, and no line ends."""
    return len(pre) > 1 and not pre.text and all(line.tag == "code" and not line.tail for line in pre)


def language_of(listing: Element) -> str:
    inner = islice(listing.iter("code"), 1)
    for element in (*inner, listing, *islice(listing.iterancestors(), 3)):
        if not (attributes := dict(element.items())):
            continue
        classes = str(attributes.get("class", ""))[:300]
        name = attributes.get("data-language") or attributes.get("data-lang") or attributes.get("language")
        if not name and (found := _LANGUAGE.search(classes)):
            name = found[1]
        if not name and (element.tag in ("pre", "code") or "highlight" in classes):
            name = next((word for word in (*classes.split(), attributes.get("lang")) if word in _BARE), None)
        if name and _NAME.fullmatch(str(name)):
            return "" if name.lower() in _NO_LANGUAGE else str(name)
    return ""


def _is_marked(element: Element) -> bool:
    if element.get("data-line-number") or element.get("aria-hidden") == "true":
        return True
    return _GUTTER.search(f"{element.get('class', '')} {element.get('style', '')}") is not None
