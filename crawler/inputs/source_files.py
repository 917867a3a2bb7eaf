"""A table of sources as people save it: CSV in any code page, a workbook, or a name and a URL on each line."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from crawler.config import saved_text
from crawler.config.options import option_name
from crawler.errors import BadInputError
from crawler.html.page import Page
from crawler.inputs.files import FILE_BYTES, read_text
from crawler.inputs.seeds import Row, Seeds, parse_seed
from crawler.util.redact import one_line

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# The first that fits is the column of names.
_NAME_HEADINGS = (
    re.compile(r"name|名称|名稱"),
    re.compile(r".*(?:[ _]name|名称|名稱|名字|名)"),
    re.compile(r"source|site|title|label|来源|來源|信息源|网站|網站|站点|单位|栏目|标题"),
)
_URL_HEADING = re.compile(r".*(?:url|link|address|网址|網址|链接|連結|地址)s?")
# The options that a column may set. None of them names a file or holds a secret.
_COLUMNS = ("follow", "deny", "depth", "delay", "encoding", "render", "timeout", "blocked_if")

Table = dict[str, Any]


def read_sources(value: str, folder: Path | None, seeds: Seeds) -> Iterator[tuple[str, Table]]:
    """Each source with its place in the file. Text that names no file is the table itself."""
    if folder is None or "://" in value or "\n" in value:
        yield from _tables(_rows_in(value), "sources", seeds)
        return
    path = folder / os.path.expanduser(value.strip())
    if path.suffix.lower() not in _WORKBOOKS:
        yield from _tables(_rows_in(read_text(path, "sources file", _decode)), path.name, seeds)
        return
    for sheet, rows in _sheets(path):
        if any(parse_seed(cell) for _, row in rows for cell in row):
            yield from _tables(rows, f"{path.name}, sheet {one_line(sheet, 40)}", seeds)


def _decode(data: bytes) -> str:
    """Chinese Excel saves a CSV in GBK, and a few names are too little for a general guess to tell that."""
    try:
        return saved_text.decode(data)
    except BadInputError:
        text = data.decode("gb18030", "replace")
    wide = re.sub(r"[\x00-\x7f]+", "", text)
    common = len(wide.encode("gb2312", "ignore")) // 2
    return text if "\ufffd" not in wide and 2 * common > len(wide) else Page(data).text


def _sheets(path: Path) -> list[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if path.stat().st_size > FILE_BYTES >> 4:
            raise BadInputError(f"the sources file {path} is larger than {FILE_BYTES >> 24} MiB")
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = [(name, book.get_sheet_by_name(name).to_python(False)) for name in book.sheet_names]
    except OSError as error:
        raise BadInputError(f"cannot read the sources file {path}: {error.strerror}") from None
    except CalamineError as error:
        raise BadInputError(f"the sources file {path} is no workbook: {one_line(error, 100)}") from None
    return [(name, _filled(enumerate(([*map(_text, row)] for row in rows), 1))) for name, rows in sheets]


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _filled(rows: Iterable[Row]) -> list[Row]:
    stripped = ((number, [cell.strip() for cell in row]) for number, row in rows)
    return [(number, row) for number, row in stripped if any(row)]


def _rows_in(text: str) -> list[Row]:
    lines = ["" if re.match(r'[\s"]*#(?![\t,;|"])', line) else line for line in text.split("\n")]
    best: tuple[int, list[Row]] = (0, [])
    for delimiter in "\t,;|，":
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = _filled((reader.line_num, row) for row in reader)
        except csv.Error:
            continue
        if any("\n" in cell and "://" in cell.partition("\n")[2] for _, row in rows for cell in row):
            raise BadInputError("a quotation mark in the sources is never closed, or a cell has several URLs")
        # Under the wrong separator, a URL swallows its neighbours or is cut in two.
        whole = sum(len(row) > 1 and any(map(_is_url, row)) for _, row in rows[:200])
        is_cut = all(len(row) < 2 or _is_rest_of_url(row, lines[number - 1]) for number, row in rows)
        best = max(best, (0 if is_cut else whole, rows), key=lambda found: found[0])
    return best[1] or _filled(enumerate(map(_name_and_url, lines), 1))


def _is_url(cell: str) -> bool:
    return len(cell.split()) == 1 and parse_seed(cell) is not None


def _is_rest_of_url(row: list[str], line: str) -> bool:
    return bool(re.search(r"://.*/.*[^/]$", row[0]) and re.fullmatch(r"[!-~]*[/=.\d][!-~]*", row[-1])) and (
        len(line.split()) == 1
    )


def _name_and_url(line: str) -> list[str]:
    words = line.split()
    url = next((word for word in words if "://" in word), None) or next(filter(parse_seed, words), None)
    return [" ".join(word for word in words if word != url), url] if url else ["", line]


def _tables(rows: list[Row], name: str, seeds: Seeds) -> Iterator[tuple[str, Table]]:
    first = next((at for at, (_, row) in enumerate(rows) if any(map(_is_url, row))), None)
    if first is None:
        seeds.problems.append(f"{name} has no http(s) URL")
        return
    columns: dict[str, int] = {}
    for at in reversed(range(first)):
        if len(rows[at][1]) > 1 and (columns := _headed(rows[at][1])):
            first = at + 1
            break
    rows = rows[first:]
    if not any(_is_url(cell) for _, row in rows for cell in row[columns.get("url", len(row)) :][:1]):
        votes = Counter[int]()
        for _, row in rows[:200]:
            votes.update({at: 1 + ("://" in cell) for at, cell in enumerate(row) if _is_url(cell)})
        columns["url"] = votes.most_common(1)[0][0]
    if "name" not in columns:
        free = (at for at in range(len(rows[0][1])) if at not in columns.values())
        worded = (
            at for at in free if any(re.search(r"[^\W\d]", "".join(row[at : at + 1])) for _, row in rows)
        )
        columns["name"] = next(worded, max(len(row) for _, row in rows))
    for number, row in rows:
        table = {key: row[at] for key, at in columns.items() if at < len(row) and row[at]}
        if len(row) == 1 and "://" in row[0] and not _is_url(row[0]):
            # A line that was typed among those of a table.
            table = {
                key: cell for key, cell in zip(("name", "url"), _name_and_url(row[0]), strict=True) if cell
            }
        if "url" not in table:
            table["url"] = next(filter(_is_url, row), "")
            table = {key: cell for key, cell in table.items() if key == "url" or cell != table["url"]}
        if table["url"] or "name" in table:
            yield f"{name}, line {number}: ", table


def _headed(row: list[str]) -> dict[str, int]:
    """The columns that a header row names, by option."""
    cells = [cell.lower().strip(" *:：") for cell in row]
    columns = {option_name(cell): at for at, cell in enumerate(cells) if option_name(cell) in _COLUMNS}
    for key, pattern in (("url", _URL_HEADING), *(("name", heading) for heading in _NAME_HEADINGS)):
        for at in (at for at, cell in enumerate(cells) if pattern.fullmatch(cell)):
            columns.setdefault(key, at)
    return columns
