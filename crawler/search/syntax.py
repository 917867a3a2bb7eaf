"""The query language. NOT binds tightest, then AND, then OR, then standing side by side."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crawler.errors import BadInputError

LONGEST_QUERY = 500
DEEPEST_NESTING = 20
TEXT_FIELDS = {"title": "title", "text": "text", "keywords": "keywords", "keyword": "keywords"}
FILTERS = {
    **{name: name for name in ("site", "type", "category", "lang", "date", "url", "source", "change")},
    "language": "lang",
    "page_type": "type",
    "published": "date",
}
SHARED_NAMES = ("source", "change")
"""Filters that also find a template's field of the same name."""

Kind = Literal["word", "phrase", "operator", "bracket", "field"]

_TOKEN = re.compile(
    r"""(?P<bracket>[()（）])
      | (?P<phrase>["“”＂][^"“”＂]*["“”＂]?)
      | (?P<operator>(?:AND|OR|NOT)(?![^\s()（）"“＂])|(?<![^\s(（])[-+－＋−–](?=[^\W\d]|["“＂(（]))
      | (?P<field>[^\W\d][\w-]{0,39}[:：](?=[^\s)）/]))
      | (?P<word>[^\s()（）"“”＂]+)""",
    re.VERBOSE,
)
_VALUE = re.compile(r"""[^\s()（）"“”＂]+""")


class Part(NamedTuple):
    """A stretch of a query, to colour it by."""

    kind: Kind
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Words:
    """Plain words: any may match, and more match better."""

    text: str


@dataclass(frozen=True, slots=True)
class Exact:
    """A word or a phrase that has to be there."""

    text: str
    field: str | None = None
    quoted: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    operator: Literal["AND", "OR", "NOT"]
    members: tuple["Node", ...]


Node = Words | Exact | Group


class Parsed(NamedTuple):
    node: Node
    parts: list[Part]
    problem: str | None = None  # why it was read as plain words


def describe(query: str) -> list[Part]:
    """The parts of `query`. It has no index to ask, so it takes any `name:` for a field."""
    return parse(query, lambda name: True).parts


def parse(query: str, is_template_field: Callable[[str], bool]) -> Parsed:
    if len(query) > LONGEST_QUERY:
        raise BadInputError(f"a query has at most {LONGEST_QUERY} characters")
    parts = _scan(query, is_template_field)
    plain = [Part("word", *word.span()) for word in re.finditer(r"\S+", query)]
    kinds = {part.kind for part in parts}
    # Prose has brackets too, and a question quotes without meaning a phrase.
    prose = {"word", "bracket", "phrase"} if query.rstrip().endswith(("?", "？")) else {"word", "bracket"}
    if kinds <= prose:
        return Parsed(Words(query), plain)
    try:
        return Parsed(_Parser(query, parts).whole(), parts)
    except _MalformedError as problem:
        words = " ".join(query[part.start : part.end] for part in parts if part.kind in ("word", "phrase"))
        return Parsed(Words(words or query), plain, f"{problem}, so the query was read as plain words")


def _scan(query: str, is_template_field: Callable[[str], bool]) -> list[Part]:
    parts: list[Part] = []
    at = 0
    while token := _TOKEN.search(query, at):
        kind: Kind = token.lastgroup  # type: ignore[assignment]
        after_field = bool(parts) and parts[-1].kind == "field"
        name = token[0][:-1].lower()
        unknown = kind == "field" and not (name in TEXT_FIELDS or name in FILTERS or is_template_field(name))
        if (unknown or after_field) and (word := _VALUE.match(query, token.start())):
            kind, token = "word", word
        parts.append(Part(kind, *token.span()))
        at = token.end()
    return parts


class _MalformedError(Exception):
    pass


class _Parser:
    def __init__(self, query: str, parts: list[Part]) -> None:
        normal = {"（": "(", "）": ")", "－": "-", "−": "-", "–": "-", "＋": "+"}
        texts = (query[part.start : part.end] for part in parts)
        self._left = [(part.kind, normal.get(text, text)) for part, text in zip(parts, texts, strict=True)][
            ::-1
        ]

    def whole(self) -> Node:
        node = self._side_by_side(None, 0)
        if self._left:
            raise _MalformedError("A bracket closes that was never opened")
        return node

    def _side_by_side(self, field: str | None, depth: int) -> Node:
        plain: list[str] = []
        required: list[Node] = []
        filters: dict[str, list[Node]] = {}
        while self._left and self._left[-1] != ("bracket", ")"):
            bare = self._left[-1][0] == "word" and depth == 0
            node = self._joined("OR", field, depth)
            if isinstance(node, Exact) and bare:
                plain.append(node.text)
            elif isinstance(node, Exact) and node.field in FILTERS and node.field != "date":
                # No page is on two sites, so `site:a site:b` can only mean either.
                filters.setdefault(FILTERS[node.field], []).append(node)
            else:
                required.append(node)
        required += [Group("OR", tuple(choices)) for choices in filters.values()]
        if plain:
            required.append(Words(" ".join(plain)))
        if not required:
            raise _MalformedError(
                "There is nothing between the brackets" if depth else "A bracket closes first"
            )
        return Group("AND", tuple(required))

    def _joined(self, operator: Literal["AND", "OR"], field: str | None, depth: int) -> Node:
        members: list[Node] = []
        while not members or self._take("operator", operator):
            members.append(self._joined("AND", field, depth) if operator == "OR" else self._one(field, depth))
        return members[0] if len(members) == 1 else Group(operator, tuple(members))

    def _one(self, field: str | None, depth: int) -> Node:
        if depth > DEEPEST_NESTING:
            raise _MalformedError(f"It nests deeper than {DEEPEST_NESTING} levels")
        kind, text = self._left.pop() if self._left else ("bracket", ")")
        if kind == "word":
            return Exact(text, field)
        if kind == "phrase":
            if len(text) < 2 or text[-1] not in '"“”＂':
                raise _MalformedError("A quotation mark is not closed")
            return Exact(text[1:-1], field, quoted=True)
        if kind == "field":
            return self._one(text[:-1].lower(), depth + 1)
        if text in ("NOT", "-", "+"):
            return Group("AND" if text == "+" else "NOT", (self._one(field, depth + 1),))
        if text != "(":
            raise _MalformedError("An operator lacks a word beside it")
        inside = self._side_by_side(field, depth + 1)
        if not self._take("bracket", ")"):
            raise _MalformedError("A bracket is not closed")
        return inside

    def _take(self, kind: Kind, text: str) -> bool:
        return bool(self._left) and self._left[-1] == (kind, text) and bool(self._left.pop())
