"""Seeds as people type them: in an argument, in a text file, or in a column of a spreadsheet's CSV."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from pathlib import Path

from crawler import limits
from crawler.errors import BadInputError
from crawler.html.page import Page
from crawler.inputs.files import read_text
from crawler.model.entries import Entry
from crawler.model.sites import address_of, has_public_suffix
from crawler.model.urls import host_of, name_of, resolve, with_route
from crawler.util.redact import one_line, without_secrets

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_BARE = re.compile(r"(?:\[[0-9a-f:.]+\]|[\w.。-]+)(:\d+)?(?:[/?#].*)?", re.IGNORECASE)
_LOCAL_SUFFIXES = (".localhost", ".local", ".test", ".example", ".internal", ".lan", ".home", ".corp")
_FILE_NAME = re.compile(r"(?:[.~]{0,2}[/\\].*|[^:/]*\.(?:txt|csv|tsv|list|lst|xlsx?|ods))", re.IGNORECASE)
_URL_HEADING = re.compile(r"(?:seed|start|page|site)?[ _-]?(?:urls?|seeds?|links?)|网址|網址|链接|連結", re.I)
_ENDS_LIKE_A_FILE = re.compile(r"^[^/]*\.(?:md|py|pl|sh|rs|do|zip|mov)$", re.IGNORECASE)
_WRAPPING = " \t\u00a0\u3000\u200b\ufeff\"'<>“”‘’"
_PART_LINES = 5000
_SEPARATORS = ",;，；、|"

Row = tuple[int, list[str]]


@dataclass
class Seeds:
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One line for each thing that was left out."""
    rest: Iterator["Seeds"] | None = None
    """The later parts of a long file, which have not been read yet."""

    def take(self, text: str, place: str = "") -> None:
        entry = parse_seed(text)
        if entry is not None:
            self.entries.append(entry)
        elif len(text) > limits.URL_LENGTH:
            self.complain(place, text, f"is longer than {limits.URL_LENGTH} characters")
        else:
            self.complain(place, text, "is not an http(s) URL or a host")

    def complain(self, place: str, text: str, fault: str) -> None:
        self.problems.append(f"{place}'{one_line(without_secrets(text[:1000]), 80)}' {fault}")


def parse_seed(text: str) -> Entry | None:
    """A URL, or a bare host with an optional path. Credentials stay in the URL."""
    text = text.strip(_WRAPPING)
    if _SCHEME.match(text):
        url, bare = resolve(text), False
    elif (match := _BARE.fullmatch(text)) and (url := resolve(f"http://{text}")):
        host = host_of(url)
        name = name_of(host)
        if address_of(host) is not None:
            # WHATWG reads "42" and "1.5" as addresses; a person means a number.
            if not text.startswith((name, "[")):
                return None
        elif not (
            match[1] or name == "localhost" or name.endswith(_LOCAL_SUFFIXES) or has_public_suffix(host)
        ):
            return None
        bare = match[1] in (":443", ":8443") or (not match[1] and has_public_suffix(host))
        url = resolve(f"https://{text}") if bare else url
    else:
        return None
    url = url and with_route(url, text)
    return Entry(url, bare=bare) if url and len(url) <= limits.URL_LENGTH else None


def read_seeds(value: str, folder: Path = Path(), *, files: bool = True, stream: bool = False) -> Seeds:
    """The seeds in `value`, or in the file that it names. With `files` off it is never taken for a path."""
    value = value.strip()
    if files and value and "://" not in value:
        path = folder / os.path.expanduser(value)
        if (os.path.exists(path) and not os.path.isdir(path)) or _FILE_NAME.fullmatch(value):
            # Excel saves a CSV in the system's code page. A browser's guess will do, since URLs are mostly ASCII.
            text = read_text(path, "seeds file", lambda data: Page(data).text)
            # A seed's password becomes an option, and those are fixed when the run starts.
            if stream and text.count("\n") > 2 * _PART_LINES and not re.search(r"://[^/\s@]*+@", text):
                parts = _parts_of(text, path.name)
                return replace(next((part for part in parts if part.entries), Seeds()), rest=parts)
            return parse_seeds_file(text, path.name)
    seeds = Seeds()
    for token in _tokens(value):
        seeds.take(token)
    return seeds


def _tokens(line: str, one_of_many: bool = False) -> list[str]:
    """Splits at spaces, and at each comma that is not inside a URL.

    A line that is `one_of_many` in a file most likely holds one URL, so more of its commas are the URL's own.
    """
    tokens = []
    for word in line.split():
        first, *rest = re.split(f"([{_SEPARATORS}]+)", word.strip(_SEPARATORS))
        pieces = [first]
        in_path, in_query = bool(re.search(r"[^/]/[^/]", first)), "?" in first
        for separator, piece in zip(rest[::2], rest[1::2], strict=True):
            if _SCHEME.match(piece.lstrip(_WRAPPING)):
                starts_another = not (in_query and one_of_many)
            elif in_path and not in_query:
                starts_another = not (one_of_many or _ENDS_LIKE_A_FILE.search(piece) or not parse_seed(piece))
            else:
                starts_another = not in_query
            if starts_another:
                tokens.append("".join(pieces))
                pieces, in_path, in_query = [piece], bool(re.search(r"[^/]/[^/]", piece)), False
            else:
                pieces += [separator, piece]
            in_query = in_query or "?" in piece
        tokens.append("".join(pieces))
    return [token for token in tokens if token.strip(_WRAPPING)]


def _parts_of(text: str, name: str) -> Iterator[Seeds]:
    """Each part is read under the file's own title and header lines, so that its columns mean the same."""
    top = text[:20_000].split("\n")[:20]
    head = list(takewhile(lambda line: not any(map(parse_seed, re.split(r"[\s,;|]+", line))), top))
    while "".join(head).count('"') % 2:
        head.pop()
    lines, quotes, skipped = list[str](), 0, 0
    for line in islice((match[0] for match in re.finditer(r"(?m)^.*$", text)), len(head), None):
        lines.append(line)
        quotes += line.count('"')
        # A quoted cell may hold line breaks.
        if len(lines) >= _PART_LINES and (quotes % 2 == 0 or len(lines) >= 2 * _PART_LINES):
            yield parse_seeds_file("\n".join([*head, *lines]), name, skipped)
            lines, quotes, skipped = [], 0, skipped + len(lines)
    if any(lines):
        yield parse_seeds_file("\n".join([*head, *lines]), name, skipped)


def parse_seeds_file(text: str, name: str, skipped: int = 0) -> Seeds:
    """`skipped` is how many lines of the file are missing from the text, before its seeds."""
    lines = ["" if line.lstrip(_WRAPPING).startswith(("#", "// ")) else line for line in text.split("\n")]
    table = _as_table(lines, spreadsheet=name.lower().endswith((".csv", ".tsv")))
    seeds, many = Seeds(), sum("." in line for line in lines) > 1
    if (
        table
        and not any(map(str.strip, lines[: table[0][0] - 1]))
        and all(_may_be_cut(cell, lines[number - 1]) for number, cell in table)
    ):
        advice = "was read as a URL and other columns: if its commas belong to the URL, put `url` above it"
        seeds.complain(f"{name}, line {table[0][0] + skipped}: ", lines[table[0][0] - 1], advice)
    for number, cell in table or enumerate(lines, 1):
        place, cell = f"{name}, line {number + skipped}: ", re.split(r"\s#", cell)[0].strip()
        tokens = _tokens(cell, many)
        if not tokens:
            continue
        if (
            (table or cell[0] == cell[-1] == '"')
            and ", " not in cell
            and len(_SCHEME.findall(cell)) == 1
            and parse_seed(cell)
        ):
            seeds.take(cell)
            continue
        urls = [token for token in tokens if "://" in token]
        if parse_seed(tokens[0]):
            urls = [token for token in tokens if "://" in token or parse_seed(token)]
        for url in urls:
            seeds.take(url, place)
        if urls and len(urls) < len(tokens):
            seeds.complain(place, " ".join(t for t in tokens if t not in urls), "was ignored")
        elif not urls and (seeds.entries or not _is_heading(cell)):
            seeds.take(cell, place)
    return seeds


def _may_be_cut(cell: str, line: str) -> bool:
    return bool(re.search(r"://.*/.*[^/]$", cell)) and line.startswith(f"{cell},") and len(line.split()) == 1


def _is_heading(text: str) -> bool:
    return len(text.split()) > 1 or not re.search(r"\w[.:/]+\w", text)


def _as_table(lines: list[str], spreadsheet: bool) -> list[tuple[int, str]] | None:
    """Each row's line number and URL cell, or None where the lines are no table."""
    for delimiter in "\t,;|":
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
        except csv.Error:
            continue
        column = _url_column(rows[:200], spreadsheet or delimiter == "\t")
        if column is not None:
            if any(
                "\n" in cell.strip() and len(_SCHEME.findall(cell)) > 1 for _, row in rows for cell in row
            ):
                raise BadInputError(
                    "a quotation mark in the seeds file is never closed, or a cell has several URLs"
                )
            first, index, width = column
            return [(number, _cell(row, index, width, delimiter)) for number, row in rows[first:]]
    return None


def _cell(row: list[str], index: int, width: int, delimiter: str) -> str:
    # A hand-written last column may hold a URL whose commas nobody quoted.
    if index == width - 1 and len(row) > width:
        return delimiter.join(row[index:]).rstrip(delimiter)
    return row[index] if index < len(row) else delimiter.join(row)


def _url_column(rows: list[Row], surely_a_table: bool) -> tuple[int, int, int] | None:
    """The first data row, the URL column and the table's width."""
    found = [[index for index, cell in enumerate(row) if parse_seed(cell)] for _, row in rows]
    data = [position for position, columns in enumerate(found) if columns]
    if not data:
        return None
    above = [row for _, row in rows[: data[0]]]
    widths = Counter(len(rows[position][1]) for position in data)
    for position, row in reversed(list(enumerate(above))):
        named = [index for index, cell in enumerate(row) if _URL_HEADING.fullmatch(cell.strip())]
        if len(row) > 1 and named and any(named[0] in columns for columns in found):
            return position + 1, named[0], len(row)
        if named and len(row) == 1 and all(0 in found[position] for position in data):
            return position + 1, 0, 1
    width = min(widths, key=lambda width: (-widths[width], width))
    votes = Counter[int]()
    for position in data:
        votes.update({index: 2 if "://" in rows[position][1][index] else 1 for index in found[position]})
    index = min(votes, key=lambda index: (-votes[index], index))
    has_header = bool(above) and len(above[-1]) == width
    only_urls = all(len(found[position]) == len(rows[position][1]) for position in data)
    if width == 1 or (only_urls and not has_header) or not (surely_a_table or index > 0):
        return None
    if index == 0 and not has_header and _are_urls_with_commas([rows[position][1] for position in data]):
        return None
    return 0, index, width


def _are_urls_with_commas(rows: list[list[str]]) -> bool:
    """For a CSV with no header: whether what follows each row's first cell is the rest of its URL, not a column."""
    split_rows = [row for row in rows if len(row) > 1]
    if any(
        not re.search(r"[^/]/.*[^/]$", row[0]) or re.search(r"\s", "".join(row).strip()) for row in split_rows
    ):
        return False
    is_ragged = len({len(row) for row in rows}) > 1
    return is_ragged or all("?" in row[0] or re.search(r"\.[a-z]{2,5}$|[/=]", row[-1]) for row in split_rows)
