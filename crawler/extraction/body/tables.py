"""Tables of data, as opposed to tables that only lay a page out."""

from dataclasses import dataclass

from crawler.extraction.body.blocks import CELLS, Layout
from crawler.html.visibility import HEADINGS

_NOT_IN_DATA = HEADINGS | {"table", "pre", "form", "article"}
_CELL_BLOCKS = 6
_WIDEST = 64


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
        text = "\n".join(
            "\t".join(cell.text.replace("\n", " ") for cell in row) for row in rows if _has_text(row)
        )
        html = "".join(f"<tr>{''.join(map(_cell_html, row))}</tr>" for row in rows)
        grid = _grid(rows)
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
    has_header, fullest = False, 0
    for inner in range(number + 1, len(boxes)):
        box = boxes[inner]
        if box.parent < number:
            break
        if box.tag in _NOT_IN_DATA:
            return None
        if box.parent in cell_of:
            cell_of[inner] = cell_of[box.parent]
        elif box.tag in CELLS:
            spans = _span(box.element.get("colspan")), _span(box.element.get("rowspan"))
            cell_of[inner] = cell = Cell(box.tag == "th", *spans)
            rows.setdefault(box.parent, []).append(cell)
            has_header |= cell.is_header
            fullest = max(fullest, layout.ends[inner] - box.start)
    if max(map(len, rows.values()), default=0) < 2 or (len(rows) < 2 and not has_header):
        return None
    if fullest > _CELL_BLOCKS * (5 if has_header else 1):
        return None
    return Table(list(rows.values()), cell_of)


def _span(value: str | None) -> int:
    return min(max(int(value), 1), _WIDEST) if value and value.isdecimal() and len(value) < 6 else 1


def _has_text(row: list[Cell]) -> bool:
    return any(cell.text for cell in row)


def _cell_html(cell: Cell) -> str:
    tag = "th" if cell.is_header else "td"
    spans = "".join(
        f' {name}="{n}"' for name, n in (("colspan", cell.columns), ("rowspan", cell.rows)) if n > 1
    )
    return f"<{tag}{spans}>{cell.html}</{tag}>"


def _grid(rows: list[list[Cell]]) -> list[list[str]]:
    """Markdown has no spans, so the places that a cell spans are left empty."""
    grid = []
    taken_until = [0] * _WIDEST
    for number, row in enumerate(rows):
        line: list[str] = []
        for cell in row:
            while len(line) < _WIDEST and taken_until[len(line)] > number:
                line.append("")
            column = len(line)
            line.append(cell.markdown.replace("\n", " ").replace("|", "\\|"))
            for spanned in range(column, min(column + cell.columns, _WIDEST)):
                taken_until[spanned] = number + cell.rows
        grid.append(line)
    return grid
