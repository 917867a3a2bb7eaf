"""Records as an Excel workbook."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import IO, Any

from crawler.export.columns import RECORD_COLUMNS, Columns, as_text
from crawler.model.records import Record

logger = logging.getLogger(__name__)

# Excel's own limits.
CELL_CHARACTERS, SHEET_ROWS, SHEET_LINKS, _LINK_CHARACTERS = 32_767, 1_048_576, 65_530, 2079
_FIRST = ("title", "published", "source", "url", "attachments", "summary", "author", "change", "text")
_LEFT_OUT = ("html", "markdown", "structured")
_DEFAULT_COLUMNS = {
    name: RECORD_COLUMNS[name]
    for name in (*_FIRST, *RECORD_COLUMNS)
    if name in RECORD_COLUMNS and name not in _LEFT_OUT
}
_NARROWEST, _WIDEST = 10, 60


def write_xlsx(records: Iterable[Record], file: IO[bytes], columns: Columns | None = None) -> None:
    """What did not fit is logged, and said on a last sheet."""
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheets = _Sheets(book, columns or _DEFAULT_COLUMNS)
        for record in records:
            sheets.add(record)
        sheets.end_sheet()
        if notes := sheets.notes():
            page = book.add_worksheet("Notes")
            for number, note in enumerate(notes):
                logger.warning(note)
                page.write_string(number, 0, note)
        book.close()


class _Sheets:
    def __init__(self, book: Any, columns: Columns) -> None:
        self._book, self._columns = book, columns
        self._heading = book.add_format({"bold": True, "bottom": 1})
        self._day = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
        self._cut: Counter[str] = Counter()
        self._unlinked = 0
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet = self._book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._row = self._links = 0
        self._widths = [_width(name) + 2 for name in self._columns]
        for place, name in enumerate(self._columns):
            self._sheet.write_string(0, place, self._fitted(name, name), self._heading)

    def end_sheet(self) -> None:
        self._sheet.autofilter(0, 0, self._row, len(self._columns) - 1)
        for place, width in enumerate(self._widths):
            self._sheet.set_column(place, place, min(max(width + 2, _NARROWEST), _WIDEST))

    def add(self, record: Record) -> None:
        if self._row + 1 == SHEET_ROWS:
            self.end_sheet()
            self._start_sheet()
        self._row += 1
        for place, (name, kind) in enumerate(self._columns.items()):
            if (value := record.get(name)) not in (None, "", [], {}):
                self._widths[place] = max(self._widths[place], self._write(place, name, kind, value))

    def _write(self, place: int, name: str, kind: str, value: Any) -> int:
        """Returns the width that the cell needs. Text is written as text, so it is never a formula."""
        sheet, row = self._sheet, self._row
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 10**15:
            sheet.write_number(row, place, value)
            return len(str(value))
        if kind in ("date", "time") and (moment := _moment(value, kind)):
            sheet.write_datetime(row, place, moment, self._moment if len(value) > 10 else self._day)
            return 16 if len(value) > 10 else 10
        text, link = _shown(value)
        text = self._fitted(name, text)
        if link and (len(link) > _LINK_CHARACTERS or self._links >= SHEET_LINKS):
            self._unlinked += 1
        elif link and not sheet.write_url(row, place, link, string=text):
            self._links += 1
            return _width(text)
        sheet.write_string(row, place, text)
        return _width(text)

    def _fitted(self, name: str, text: str) -> str:
        # XlsxWriter would take this for markup of its own, and write it unescaped.
        text += " " * (text.startswith("<r>") and text.endswith("</r>"))
        # Excel counts UTF-16 units.
        if len(text) * 2 > CELL_CHARACTERS and len(units := text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
            self._cut[name] += 1
            return units[: 2 * CELL_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
        return text

    def notes(self) -> list[str]:
        notes = [
            f"Cells of '{name}' cut to Excel's limit of {CELL_CHARACTERS:,} characters: {count:,}."
            for name, count in self._cut.items()
        ]
        if (sheets := len(self._book.worksheets())) > 1:
            notes.append(f"The rows fill {sheets} sheets, since Excel allows one only {SHEET_ROWS:,}.")
        if self._unlinked:
            notes.append(
                f"Addresses that are plain text, being past Excel's limits on links: {self._unlinked:,}."
            )
        return notes


def _moment(value: Any, kind: str) -> datetime | None:
    """Excel has no time zones: a page's date stays as the page gave it, and our own times are the local ones."""
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return (
        (moment.astimezone() if kind == "time" else moment).replace(tzinfo=None)
        if moment.year > 1900
        else None
    )


def _shown(value: Any) -> tuple[str, str | None]:
    """A cell's text, and the address that it leads to. Files are a line each, and the cell leads to the first."""
    if isinstance(value, list) and all(
        isinstance(one, dict) and {"name", "url"} <= one.keys() for one in value
    ):
        return "\n".join(f"{one['name']} {one['url']}" for one in value), _shown(value[0]["url"])[1]
    if isinstance(value, list) and all(isinstance(one, str) for one in value):
        return "\n".join(value), None
    text = as_text(value) or ""
    return text, text if text.startswith(("http://", "https://")) and len(text.split()) == 1 else None


def _width(text: str) -> int:
    return sum(2 if character >= "\u2e80" else 1 for character in text[:_WIDEST])
