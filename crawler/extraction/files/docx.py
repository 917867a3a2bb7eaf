"""Word documents, by way of HTML, so that headings, lists, tables and links come out as a web page's do."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from crawler.extraction.files.packages import unpacked
from crawler.extraction.files.parts import from_html
from crawler.html.page import Element, Page
from crawler.model.document import Document

XML_BYTES = 20 * 2**20
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LINK_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_OLD_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": "<br>", f"{_W}cr": "<br>", f"{_W}noBreakHyphen": "-"}
_HEADING = re.compile(r"heading ([1-6])")


def parse_docx(data: bytes) -> Document:
    import docx

    word = docx.Document(unpacked(data, "docx", XML_BYTES))
    writer = _Writer(word)
    html = writer.blocks(word.element.body)
    # Asking for absent properties would make them up.
    has_properties = any(r.reltype.endswith("/core-properties") for r in word.part.package.rels.values())
    properties = word.core_properties if has_properties else None
    title = writer.title or (properties.title.strip() if properties else None) or writer.opening_heading
    document = from_html("docx", Page(f"<body>{html}"), title)
    document.author = (properties.author.strip() if properties else None) or None
    return document


class _Writer:
    """Word's XML as HTML. The XML parser refuses nesting beyond 256, which bounds the recursion here."""

    def __init__(self, word: Any) -> None:
        self.title: str | None = None
        self.opening_heading: str | None = None
        self._started = False
        self._styles = {style.style_id: (style.name or "").lower() for style in word.styles}
        self._links = {key: rel.target_ref for key, rel in word.part.rels.items() if rel.is_external}
        self._numbered = _numbered_lists(word)

    def blocks(self, parent: Element) -> str:
        html = []
        for wrapper, group in groupby(map(self._block, _within(parent, "p", "tbl")), lambda block: block[0]):
            inner = "".join(block for _, block in group)
            html.append(f"<{wrapper}>{inner}</{wrapper}>" if wrapper else inner)
        return "".join(html)

    def _block(self, element: Element) -> tuple[str, str]:
        """The list tag that the block belongs in, if any, and its HTML."""
        if element.tag == f"{_W}tbl":
            cells = ("".join(map(self._cell, _within(row, "tc"))) for row in _within(element, "tr"))
            return "", f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"
        content = self._inline(element)
        if not content.strip():
            return "", ""
        opens, self._started = not self._started, True
        style = self._styles.get(_value(element, "pPr", "pStyle"), "")
        if style == "title" and self.title is None:
            self.title = _plain(element)
            return "", ""
        if heading := _HEADING.fullmatch(style):
            self.opening_heading = _plain(element) if opens else self.opening_heading
            return "", f"<h{heading[1]}>{content}</h{heading[1]}>"
        list_id = _value(element, "pPr", "numPr", "numId")
        if list_id not in ("", "0") or style.startswith(("list bullet", "list number")):
            return "ol" if list_id in self._numbered or "number" in style else "ul", f"<li>{content}</li>"
        return "blockquote" if "quote" in style else "", f"<p>{content}</p>"

    def _cell(self, cell: Element) -> str:
        return f'<td colspan="{escape(_value(cell, "tcPr", "gridSpan") or "1")}">{self.blocks(cell)}</td>'

    def _inline(self, parent: Element) -> str:
        html = []
        for child in parent:
            if child.tag == f"{_W}t":
                html.append(escape(child.text or ""))
            elif child.tag in _CHARACTERS:
                html.append(_CHARACTERS[child.tag])
            elif child.tag == f"{_W}hyperlink" and (url := self._links.get(child.get(_LINK_ID))):
                html.append(f'<a href="{escape(url)}">{self._inline(child)}</a>')
            elif child.tag not in (f"{_W}pPr", f"{_W}rPr", f"{_W}del", f"{_W}moveFrom", _OLD_COPY):
                html.append(self._inline(child) + (" " if child.tag == f"{_W}p" else ""))
        return "".join(html)


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The children with these names, looking through content controls."""
    for child in parent:
        name = str(child.tag).removeprefix(_W)
        if name in names:
            yield child
        elif name in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, *names)


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join(_W + name for name in path))
    return "" if found is None else found.get(f"{_W}val", "")


def _plain(paragraph: Element) -> str:
    return " ".join("".join(run.text or "" for run in paragraph.iter(f"{_W}t")).split())


def _numbered_lists(word: Any) -> set[str]:
    """The ids of the lists whose first level has numbers rather than bullets."""
    for rel in word.part.rels.values():
        if rel.reltype.endswith("/numbering"):
            root = rel.target_part.element
            formats = {
                a.get(f"{_W}abstractNumId"): _value(a, "lvl", "numFmt") for a in _within(root, "abstractNum")
            }
            lists = _within(root, "num")
            return {
                n.get(f"{_W}numId", "") for n in lists if formats.get(_value(n, "abstractNumId")) != "bullet"
            }
    return set()
