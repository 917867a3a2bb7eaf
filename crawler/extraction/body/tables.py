"""Tables of data, as opposed to tables that only lay a page out."""

import re
from dataclasses import dataclass

from crawler.extraction.body.blocks import CELLS, Layout
from crawler.html.visibility import HEADINGS

_NOT_IN_DATA = frozenset({"table", "form", "article", "h1"})
_LAYOUT = re.compile(r"presentation|eqn_table|equation|disp-formula")
_CELL_BLOCKS = 6
_WIDEST = 64
_TALLEST = 1000
_LABEL = 200  # characters; a longer cell is not repeated in the rows that it spans


@dataclass(slots=True)
class Cell:
    is_header: bool
    columns: int
    rows: int
    text: str = ""
    markdown: str = ""
    html: str = ""

    def add(self, text: str, markdown: str, html: str) -> None:
        self.text = f"{self.text} {text}".strip() if self.text else text
        self.markdown = f"{self.markdown} {markdown}" if self.markdown else markdown
        self.html = f"{self.html}\n{html}" if self.html else html


@dataclass(slots=True)
class Table:
    """`cell_of` leads from every box inside a cell to that cell."""

    rows: list[list[Cell]]
    cell_of: dict[int, Cell]

    def written(self) -> tuple[str, str, str]:
        """Text, Markdown and HTML of the rows that have been filled."""
        rows = [row for row in self.rows if any(cell.markdown for cell in row)]
        if not rows:
            return "", "", ""
        cells = _grid(rows)
        lines = ("\t".join(cell.text.replace("\n", " ") for cell in row if cell) for row in cells)
        text = "\n".join(filter(str.strip, lines))
        html = "".join(f"<tr>{''.join(map(_cell_html, row))}</tr>" for row in rows)
        grid = [
            [cell.markdown.replace("\n", " ").replace("|", "\\|") if cell else "" for cell in row]
            for row in cells
        ]
        width = max(map(len, grid))
        # Short rows may stay short, but cells beyond the first row's width would be cut off.
        grid[0] += [""] * (width - len(grid[0]))
        grid.insert(1, ["---"] * width)
        markdown = "\n".join(f"| {' | '.join(row)} |" for row in grid)
        return text.replace("\t\n", "\n").strip(), markdown, f"<table>{html}</table>".replace("\n", "<br>")


def read_table(layout: Layout, number: int) -> Table | None:
    """The empty grid of the table in box `number`, or None if it holds no plain rows and columns."""
    boxes = layout.boxes
    rows: dict[int, list[Cell]] = {}
    cell_of: dict[int, Cell] = {}
    has_header, has_heading, fullest = False, False, 0
    if _LAYOUT.search(boxes[number].name):
        return None
    for inner in range(number + 1, len(boxes)):
        box = boxes[inner]
        if box.parent < number:
            break
        if box.tag in _NOT_IN_DATA:
            return None
        # A row of Markdown is one line.
        if box.tag == "pre" and any("\n" in b.text for b in layout.blocks[box.start : layout.ends[inner]]):
            return None
        has_heading |= box.tag in HEADINGS
        if box.parent in cell_of:
            cell_of[inner] = cell_of[box.parent]
        elif box.tag in CELLS:
            get = box.element.get
            spans = (
                _span(get("colspan") or get("aria-colspan")),
                _span(get("rowspan") or get("aria-rowspan"), _TALLEST),
            )
            cell_of[inner] = cell = Cell(box.tag == "th", *spans)
            rows.setdefault(box.parent, []).append(cell)
            has_header |= cell.is_header
            fullest = max(fullest, layout.ends[inner] - box.start)
    width = max(map(len, rows.values()), default=0)
    if width * len(rows) < 2 or (not has_header and (has_heading or width < 2 or len(rows) < 2)):
        return None
    if fullest > _CELL_BLOCKS * (5 if has_header else 1):
        return None
    return Table(list(rows.values()), cell_of)


def _span(value: str | None, most: int = _WIDEST) -> int:
    return min(max(int(value), 1), most) if value and value.isdecimal() and len(value) < 6 else 1


def _cell_html(cell: Cell) -> str:
    tag = "th" if cell.is_header else "td"
    if cell.columns == cell.rows == 1:
        return f"<{tag}>{cell.html}</{tag}>"
    spans = "".join(
        f' {name}="{n}"' for name, n in (("colspan", cell.columns), ("rowspan", cell.rows)) if n > 1
    )
    return f"<{tag}{spans}>{cell.html}</{tag}>"


def _grid(rows: list[list[Cell]]) -> list[list[Cell | None]]:
    """Markdown has no spans. A cell is repeated in the rows that it spans, and the other columns stay empty."""
    if all(cell.columns == cell.rows == 1 for row in rows for cell in row):
        return [[*row] for row in rows]
    grid = []
    taken_until = [0] * (_WIDEST + 1)
    above: list[Cell | None] = [None] * _WIDEST
    for number, row in enumerate(rows):
        line: list[Cell | None] = []
        for cell in (*row, None):
            while taken_until[min(len(line), _WIDEST)] > number:
                line.append(above[len(line)])
            if cell is not None:
                column = len(line)
                line.append(cell)
                for spanned in range(column, min(column + cell.columns, _WIDEST)):
                    taken_until[spanned] = number + cell.rows
                    above[spanned] = cell if spanned == column and len(cell.markdown) <= _LABEL else None
        grid.append(line)
    return grid
