"""Tagged corpora, in the three layouts that they commonly come in."""

import json
import re
from collections.abc import Iterable, Iterator

from crawler.errors import BadInputError
from crawler.text.lexicon import Sentence

# People's Daily opens each line with its number, and brackets compounds: [中央/n 电视台/n]nt
_LINE_NUMBER = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}/\w+")
_PAIR = re.compile(r"(?:\[(?!/))?(.+)/([A-Za-z][\w$-]*|[,.:]|``|'')(?:\]/?\w*)?")
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?\t(?:[^\t]*\t){4}")


def read_corpus(lines: Iterable[str]) -> Iterator[Sentence]:
    """Sentences from lines of `word/tag word/tag`, JSON Lines of `words` and `tags`, or CoNLL-U."""
    rows: list[tuple[str, str]] = []
    for number, raw in enumerate(lines, 1):
        line = raw.lstrip("\ufeff").strip()
        if row := _CONLLU_ROW.match(line):
            _, word, _, universal, specific, *_ = line.split("\t")
            if not row[1] and word.strip():
                rows.append((word, universal if specific in ("_", "") else specific))
            continue
        if rows:
            yield rows
            rows = []
        if line and not (line.startswith("#") and not line.startswith("#/")):
            yield _from_json(line, number) if re.match(r'\{\s*"', line) else _from_pairs(line, number)
    if rows:
        yield rows


def _from_pairs(line: str, number: int) -> Sentence:
    sentence = []
    for token in line.split():
        if not (pair := _PAIR.fullmatch(token)):
            raise BadInputError(f"line {number}: expected word/tag, found {token[:40]!r}")
        if not _LINE_NUMBER.fullmatch(token):
            sentence.append((pair[1], pair[2]))
    return sentence


def _from_json(line: str, number: int) -> Sentence:
    try:
        row = json.loads(line)
        words, tags = row["words"], row.get("tags") or row.get("xpos") or row["upos"]
        if isinstance(words, list) and all(isinstance(item, str) and item.strip() for item in words + tags):
            return list(zip(words, tags, strict=True))
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise BadInputError(
        f'line {number}: expected {{"words": [...], "tags": [...]}}, with a tag for each word'
    )
