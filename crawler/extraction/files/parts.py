"""Paragraphs, headings and tables of a file, each as text, Markdown and HTML, and the Document that they make."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from crawler.extraction.body import render_body
from crawler.extraction.body.tables import Cell, Table
from crawler.extraction.markup import escape_line_starts, escape_text, heading
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.model.document import Document

CELLS = 300_000
"""Of one file's sheets."""
_BLOCKS = ("p", "div", "li", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre")
_TABLE = ("table", "thead", "tbody", "tr", "td", "th")
_LONGEST_TITLE = 200


class Part(NamedTuple):
    text: str
    markdown: str
    html: str


def paragraph(text: str) -> Part:
    return Part(text, escape_line_starts(escape_text(text)), f"<p>{escape(text)}</p>")


def headline(level: int, text: str) -> Part:
    return Part(text, heading(level, escape_text(text)), f"<h{level}>{escape(text)}</h{level}>")


def cell(text: str, columns: int = 1, rows: int = 1) -> Cell:
    text = " ".join(text.split())
    return Cell(False, columns, rows, text, escape_text(text), escape(text))


def table(rows: Iterable[list[Cell]]) -> list[Part]:
    """Lines that stand alone above the first full row, such as a title, become paragraphs."""
    filled = [row for row in rows if any(one.text for one in row)]
    counts = [sum(bool(one.text) for one in row) for row in filled]
    start = next((at for at, count in enumerate(counts) if count > 1), 0)
    start = start if start <= 5 and all(one.rows == 1 for row in filled[:start] for one in row) else 0
    above = [paragraph(one.text) for row in filled[:start] for one in row if one.text]
    for row in filled:
        while not row[-1].text and row[-1].rows == 1:
            row.pop()
    return [*above, Part(*Table(filled[start:], {}).written())]


def table_of(element: Element) -> list[Part]:
    def span(one: Element, name: str) -> int:
        return (
            min(max(int(value), 1), 64) if (value := one.get(name, "")).isdecimal() and len(value) < 6 else 1
        )

    return table(
        [
            cell(text_of(one), span(one, "colspan"), span(one, "rowspan"))
            for one in row.iterchildren("td", "th")
        ]
        for row in element.iter("tr")
    )


def document_of(kind: str, title: str | None, parts: Sequence[Part]) -> Document:
    parts = [part for part in parts if part.text]
    whole = [headline(1, title), *parts] if title else parts
    return Document(
        title=title,
        text="\n\n".join(part.text for part in parts),
        markdown="\n\n".join(part.markdown for part in whole),
        html="".join(part.html for part in whole),
        source_type=kind,
        extractor=kind,
    )


def from_html(kind: str, page: Page, title: str | None = None) -> Document:
    """All of a converter's HTML. Without a `title`, a heading at the very start is one."""
    roots, opening = page.tree.findall("body"), ""
    for element in list(page.tree.iter("table")):
        if element.tag == "table":
            _as_data(element)
    first = next(
        (one for one in page.tree.iter(*_BLOCKS, "table") if one.tag != "div" and text_of(one, 9)), None
    )
    if (
        not title
        and first is not None
        and first.tag in ("h1", "h2")
        and len(text_of(first)) <= _LONGEST_TITLE
    ):
        title = text_of(first)
        # It may be a label such as "Annex 1", which the page's title replaces, so the text keeps it.
        opening = title
    # As for a template, nothing is taken for a web page's view counter.
    body = render_body(page, roots, title, "template")
    return Document(
        title=title,
        text=f"{opening}\n\n{body.text}".strip(),
        markdown=body.markdown,
        html=body.html,
        source_type=kind,
        extractor=kind,
        related_links=body.links,
    )


def _as_data(element: Element) -> None:
    """A file's table holds data whatever is in its cells, where a web page's may only lay the page out."""
    rows = element.findall("tr") or element.findall("*/tr")
    if max((len(row) for row in rows), default=0) < 2:
        return
    for row in rows:
        for one in row:
            for inner in one.iterdescendants(*_BLOCKS, *_TABLE):
                inner.tag, inner.tail = "span", f" {inner.tail or ''}"
    for one in rows[0].iterchildren("td"):
        one.tag = "th"
