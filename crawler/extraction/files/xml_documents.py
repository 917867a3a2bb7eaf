"""Office files that are plain XML: OpenDocument's content, and what Word and Excel 2003 saved as XML.

They name the same few things differently, so one walk reads them all.
"""

import zipfile
from collections.abc import Iterator
from html import escape

from lxml import etree

from crawler.errors import PageError
from crawler.extraction.files.office import XML_BYTES, workbook
from crawler.extraction.files.packages import unpacked
from crawler.extraction.files.parts import CELLS, from_html
from crawler.html.page import Element, Page
from crawler.model.document import Document

_TAGS = {
    **dict.fromkeys(("table", "tbl"), "table"),
    **dict.fromkeys(("table-row", "tr"), "tr"),
    **dict.fromkeys(("table-cell", "tc"), "td"),
    "p": "p",
    "list": "ul",
    "list-item": "li",
}
_SPACES = frozenset({"s", "tab", "line-break", "br"})
_UNSEEN = frozenset(
    "annotation tracked-changes notes note-citation binary-data binData binaryData desc title del instrText "  # noqa: SIM905
    "Fallback Comment covered-table-cell forms scripts".split()
)
_WIDEST = 1024


def parse_open_document(data: bytes, kind: str) -> Document:
    with zipfile.ZipFile(unpacked(data, kind, XML_BYTES)) as package:
        if "META-INF/manifest.xml" in package.namelist() and b"encryption-data" in package.read(
            "META-INF/manifest.xml"
        ):
            raise PageError(f"the {kind.upper()} file cannot be read: it needs a password")
        return parse_xml(package.read("content.xml"), kind)


def parse_xml(data: bytes, kind: str) -> Document:
    root = etree.fromstring(
        data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )
    if sheets := root.findall("{*}Worksheet") or root.findall("{*}body/{*}spreadsheet/{*}table"):
        return workbook(
            kind, ((_get(sheet, "name") or _get(sheet, "Name"), _rows(sheet)) for sheet in sheets)
        )
    return from_html(kind, Page(f"<body>{''.join(map(_html, root.findall('.//{*}body')[:1]))}"))


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _get(element: Element, name: str) -> str:
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2] == name), "")


def _count(element: Element, name: str, default: int = 1) -> int:
    return int(value) if (value := _get(element, name)).isdecimal() and len(value) < 9 else default


def _html(element: Element) -> str:
    """The XML parser refuses nesting beyond 256, which bounds the recursion."""
    name = _name(element)
    if not name or name in _UNSEEN:
        return ""
    if name in _SPACES:
        return " "
    # Word has text only in <t>, and the rest is indentation.
    is_word = "wordml" in element.tag or "wordprocessingml" in element.tag
    own = element.text or "" if name == "t" or not is_word else ""
    inner = escape(own) + "".join(
        _html(child) + escape("" if is_word else child.tail or "") for child in element
    )
    if name == "h":
        level = min(max(_count(element, "outline-level"), 1), 6)
        return f"<h{level}>{inner}</h{level}>"
    if name == "table-cell":
        columns, rows = _count(element, "number-columns-spanned"), _count(element, "number-rows-spanned")
        repeats = min(_count(element, "number-columns-repeated"), 64 if len(inner) < 100 else 1)
        return f'<td colspan="{columns}" rowspan="{rows}">{inner}</td>' * repeats
    return f"<{tag}>{inner}</{tag}>" if (tag := _TAGS.get(name)) else inner


def _text(element: Element) -> str:
    name = _name(element)
    if not name or name in _UNSEEN:
        return ""
    inner = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return f"{inner} " if name == "p" or name in _SPACES else inner


def _rows(sheet: Element) -> Iterator[list[str]]:
    for row in sheet.iter("{*}table-row", "{*}Row"):
        values: list[str] = []
        empty = 0
        for one in row:
            empty = max(empty, _count(one, "Index", 0) - 1 - len(values))
            text, repeats = _text(one).strip(), _count(one, "number-columns-repeated")
            if text:
                values += [""] * min(empty, _WIDEST) + [text] * min(
                    repeats, _WIDEST if len(text) < 100 else 1
                )
            empty = _count(one, "MergeAcross", 0) + (0 if text else empty + repeats)
            if len(values) > _WIDEST:
                break
        if values:
            is_short = sum(map(len, values)) < 100 * len(values)
            yield from [values] * min(_count(row, "number-rows-repeated"), CELLS if is_short else 1)
