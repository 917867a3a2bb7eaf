"""A file of words: one a line, or a column of a spreadsheet's CSV."""

import csv
import io
from pathlib import Path

from crawler.errors import BadInputError
from crawler.inputs.files import read_text
from crawler.util.redact import one_line

MOST_WORDS = 1_000_000
WORD_LENGTH = 1000
_SPACE = " \t\u00a0\u3000\u200b\ufeff"
_DELIMITERS = ",;\t|"
_HEADINGS = frozenset({"keyword", "keywords", "query", "queries", "关键词", "关键字", "關鍵詞", "關鍵字"})


def read_words(path: Path, column: object = None) -> list[str]:
    """The distinct words in order. `column` is a heading in the file."""
    text = read_text(path, "words file")
    if text[:4].lower() == "sep=":
        text = text.partition("\n")[2]
    try:
        cells = _lines(text, path) if column is None else _column(text, str(column), path)
    except csv.Error as error:
        raise BadInputError(f"the words file {path} is not valid CSV: {error}") from None
    words = list(dict.fromkeys(filter(None, (cell.strip(_SPACE) for cell in cells))))
    if not words:
        raise BadInputError(f"the words file {path} has no words")
    if len(words) > MOST_WORDS or max(map(len, words)) > WORD_LENGTH:
        raise BadInputError(
            f"the words file {path} is past the limit of {MOST_WORDS:,} words of {WORD_LENGTH} characters"
        )
    return words


def _lines(text: str, path: Path) -> list[str]:
    """A line is one query, spaces and commas included, unless the file is plainly a table."""
    lines = [line.strip(_SPACE).strip(_DELIMITERS + _SPACE) for line in text.split("\n")]
    lines = [line for line in lines if line and not line.startswith("# ") and line != "#"]
    is_csv = path.suffix.lower() in (".csv", ".tsv")
    for delimiter in _DELIMITERS if is_csv else "\t":
        for line in lines:
            if delimiter in line and sum(map(bool, next(csv.reader([line], delimiter=delimiter)))) > 1:
                raise BadInputError(
                    f"the words file {path} has several columns ('{one_line(line, 40)}'): "
                    'name one by its heading, with column = "..."'
                )
    if is_csv:
        lines = [next(csv.reader([line]))[0] for line in lines]
    return lines[1:] if len(lines) > 1 and lines[0].casefold() in _HEADINGS else lines


def _column(text: str, heading: str, path: Path) -> list[str]:
    """What stands under the heading, wherever its row is and whichever delimiter shows it."""
    wanted, found = heading.strip().casefold(), []
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for _, row in zip(range(50), rows, strict=False):
            names = [cell.strip(_SPACE).casefold() for cell in row]
            if wanted in names:
                found.append((len(row), names.index(wanted), rows))
                break
    if not found:
        raise BadInputError(f"the words file {path} has no column '{one_line(heading, 40)}'")
    _, index, rows = max(found, key=lambda one: one[0])
    cells = (row[index] for row in rows if index < len(row) and not row[0].startswith("# "))
    return [cell for cell in cells if cell.strip(_SPACE).casefold() != wanted]
