"""The lists that users type, or save from a spreadsheet: a dictionary, and abbreviations."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from crawler.errors import BadInputError
from crawler.text.folding import fold
from crawler.text.scripts import RUN

# A cell is quoted, or runs to the next separator.
_CELL = re.compile(r'\s*+(?:"([^"]*)"\s*+|([^\t,;|=]*))(?:[,;|]|=>?|$)')
_SEPARATOR = re.compile(r"[\t,;|=]")
_COUNT = re.compile(r"([0-9]{1,9}|[0-9]{1,3}(?:,[0-9]{3}){1,2})(?:\.0{1,2})?")
_TAG = re.compile("[A-Za-z][A-Za-z_-]*")
_WORD = re.compile(r"(?!\d+$)[\w+#&.%·-]{1,40}")
_DICTIONARY_COLUMNS = ("words?|terms?|词|词语|单词|词条", "freq(uency)?|count|词频", "tag|pos|词性")
_ABBREVIATION_COLUMNS = ("abbr(eviation)?|short( form)?|简称|缩写", "full( form| name)?|expansion|全称")
_HEADER_WITHIN = 10


class UserWord(NamedTuple):
    word: str
    frequency: int | None = None
    tag: str | None = None


def parse_dictionary(text: str) -> list[UserWord]:
    """Read lines of `word [frequency] [tag]`."""
    entries = []
    for number, cells in _rows(text, _DICTIONARY_COLUMNS):
        word, *rest = cells[0].split() if len(cells) == 1 else cells
        if not (_WORD.fullmatch(word) and RUN.search(word)):
            raise BadInputError(f"line {number}: {word[:50]!r} is not one word of at most 40 characters")
        entry = UserWord(word)
        for cell in rest:
            if entry.frequency is None and (count := _COUNT.fullmatch(cell)):
                entry = entry._replace(frequency=int(count[1].replace(",", "")))
            elif entry.tag is None and _TAG.fullmatch(cell):
                entry = entry._replace(tag=cell)
            else:
                raise BadInputError(f"line {number}: expected a whole number or a tag, found {cell[:50]!r}")
        entries.append(entry)
    return entries


def parse_abbreviations(text: str) -> dict[str, list[str]]:
    """Read lines of `short = full form`. Each form, folded, maps to those it stands for."""
    others: dict[str, list[str]] = {}
    for number, cells in _rows(text, _ABBREVIATION_COLUMNS):
        forms = [" ".join(fold(cell).split()) for cell in (cells if cells[1:] else cells[0].split(None, 1))]
        if len(forms) < 2 or not all(map(RUN.search, forms)):
            raise BadInputError(f"line {number}: expected a short and a full form, as in 工行 = 工商银行")
        short, *full_forms = forms
        for full in full_forms:
            others.setdefault(short, []).append(full)
            others.setdefault(full, []).append(short)
    return others


def _rows(text: str, columns: Sequence[str]) -> list[tuple[int, list[str]]]:
    """The filled cells of each row of data, by line number. A header picks the columns, and their order."""
    rows, lines = [], unicodedata.normalize("NFKC", text).splitlines()
    for number, line in enumerate(lines, 1):
        line = re.sub(r"(?:^|\s)#.*|^sep=.$", "", line.lstrip("\ufeff")).replace("\t", "|")
        cells = [(quoted or bare).strip() for quoted, bare in _CELL.findall(line)]
        if any(cells):
            rows.append((number, cells))
    for at, (line_number, cells) in enumerate(rows[:_HEADER_WITHIN]):
        spaced = not any(cells[1:])
        names = [fold(name).replace("_", " ") for name in (cells[0].split() if spaced else cells)]
        picked = [n for column in columns for n, name in enumerate(names) if re.fullmatch(column, name)]
        if len(picked) > 1 or (picked and at == 0 and cells[0].isascii() and len(names) == 1):
            rows = rows[at + 1 :]
            if not spaced:
                width = len(_SEPARATOR.findall(lines[line_number - 1])) + 1
                if too_wide := [number for number, row in rows if any(row[width:])]:
                    raise BadInputError(f"line {too_wide[0]}: it has more cells than the header")
                rows = [(number, [row[n] for n in picked if n < len(row)]) for number, row in rows]
            break
    return [(number, filled) for number, row in rows if (filled := [cell for cell in row if cell])]
