"""Tables of data, whose header names each row's fields."""

from crawler.html.nodes import field_name, text_of
from crawler.html.page import Element
from crawler.lists.outline import Outline

_WIDEST = 100


def rows_of(table: Element) -> list[Element]:
    sections = [table, *table.iterchildren("thead", "tbody")]
    return [row for section in (*sections[1:2], table, *sections[2:]) for row in section.iterchildren("tr")]


def _cells(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))[:_WIDEST]


def _span(cell: Element, direction: str) -> int:
    value = cell.get(direction, "").strip()
    return min(max(int(value), 1), _WIDEST) if value.isdecimal() and len(value) < 6 else 1


def _is_header(row: Element) -> bool:
    parent = row.getparent()
    cells = _cells(row)
    return len(cells) > 1 and (
        all(cell.tag == "th" for cell in cells) or (parent is not None and parent.tag == "thead")
    )


def table_fields(table: Element) -> dict[Element, dict[str, str]]:
    """Each data row's cells by the name of their column; column_1, column_2… where there is no header."""
    names: dict[int, str] = {}
    carried: dict[int, tuple[str, int]] = {}
    found = {}
    for row in rows_of(table):
        values = {column: text for column, (text, _) in carried.items()}
        carried = {column: (text, left - 1) for column, (text, left) in carried.items() if left > 1}
        header = _is_header(row)
        column = 0
        for cell in _cells(row):
            while column in values:
                column += 1
            text, width = text_of(cell), _span(cell, "colspan")
            for covered in range(column, min(column + width, _WIDEST)):
                values[covered] = text if header or covered == column else ""
                if (height := _span(cell, "rowspan")) > 1:
                    carried[covered] = (values[covered], height - 1)
            column += width
        if header:
            names = _distinct({column: field_name(text) for column, text in sorted(values.items())})
        elif any(values.values()):
            found[row] = {
                names.get(n) or f"column_{n + 1}": text for n, text in sorted(values.items()) if text
            }
    return found


def _distinct(names: dict[int, str]) -> dict[int, str]:
    distinct: dict[int, str] = {}
    for column, name in names.items():
        distinct[column] = f"{name}_{column + 1}" if name and name in distinct.values() else name
    return distinct


def main_table(outline: Outline) -> int | None:
    """The largest table with a header, three rows or more and no table inside it."""
    best, most = None, 0
    for i, element in enumerate(outline.elements):
        if element.tag == "table" and outline.size[i] > most and not outline.aside[i]:
            rows = rows_of(element)
            if len(rows) >= 3 and any(map(_is_header, rows[:3])) and element.find(".//table") is None:
                best, most = i, outline.size[i]
    return best
