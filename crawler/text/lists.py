"""The lists that users type: a dictionary, and abbreviations."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from crawler.errors import BadInputError
from crawler.text.folding import fold
from crawler.text.scripts import RUN

# A cell is quoted, or runs to the next separator.
_CELL = re.compile(r'\s*(?:"([^"]*)"\s*|([^\t,;|=]*))(?:[\t,;|]|=>?|$)')
_HEADINGS = frozenset(
    """
    word words term freq frequency count tag pos abbr abbreviation short full
    form name expansion 词 词语 单词 词条 词频 词性 简称 缩写 全称
    """.split()  # noqa: SIM905
)
_HEADER_WITHIN = 10
_LONGEST_WORD = 40


class UserWord(NamedTuple):
    word: str
    frequency: int | None = None
    tag: str | None = None


def parse_dictionary(text: str) -> list[UserWord]:
    """Read lines of `word [frequency] [tag]`."""
    entries = []
    for number, cells in _rows(text):
        word, *rest = " ".join(cells).split()
        counts = [cell for cell in rest if re.fullmatch(r"[0-9]{1,9}(\.0*)?", cell)]
        tags = [cell for cell in rest if re.fullmatch("[A-Za-z][A-Za-z_-]*", cell)]
        if len(counts) > 1 or len(tags) > 1 or len(counts) + len(tags) < len(rest) or not RUN.search(word):
            raise BadInputError(f"line {number}: expected one word, then perhaps a whole number and a tag")
        if len(word) > _LONGEST_WORD:
            raise BadInputError(f"line {number}: a word has at most {_LONGEST_WORD} characters")
        entries.append(UserWord(word, int(float(counts[0])) if counts else None, tags[0] if tags else None))
    return entries


def parse_abbreviations(text: str) -> dict[str, list[str]]:
    """Read lines of `short = full form`. Each form, folded, maps to the others of its line."""
    others: dict[str, list[str]] = {}
    for number, cells in _rows(text):
        forms = [
            " ".join(fold(cell).split()) for cell in (cells[0].split(None, 1) if len(cells) == 1 else cells)
        ]
        if len(forms) < 2 or not all(map(RUN.search, forms)):
            raise BadInputError(
                f"line {number}: expected an abbreviation and its full form, as in 工行 = 工商银行"
            )
        short, *full_forms = forms
        for full in full_forms:
            others.setdefault(short, []).append(full)
            others.setdefault(full, []).append(short)
    return others


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows that hold data: no comments, empty rows, header or title above it."""
    rows = []
    for number, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        line = re.sub(r"(?:^|\s)#.*|^sep=.$", "", line.lstrip("\ufeff"))
        cells = [cell for quoted, bare in _CELL.findall(line) if (cell := (quoted or bare).strip())]
        if cells:
            rows.append((number, cells))
    for at, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        names = re.findall(r"[^\W_]+", fold(" ".join(cells)))
        if _HEADINGS.issuperset(names) and (len(names) > 1 or (at == 0 and cells[0].isascii())):
            return iter(rows[at + 1 :])
    return iter(rows)
