"""Whether one page matches a query, with no index: for watches and topics.

Nothing ranks these matches, so a plain word has to be there whole. A search also finds pages by its parts.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from crawler.errors import BadInputError
from crawler.model.records import Record
from crawler.search.clauses import Bool, Clause, Days, Term
from crawler.search.entries import day_of, filter_labels, template_fields
from crawler.search.filters import filter_clause
from crawler.search.snippets import Marks, snippet
from crawler.search.syntax import FILTERS, SHARED_NAMES, TEXT_FIELDS, Exact, Group, Node, Words, parse
from crawler.text import fold
from crawler.text.scripts import RUN, SPACED_WORD
from crawler.text.stop_words import stop_words
from crawler.text.terms import sequence
from crawler.text.western import stem, stem_language
from crawler.util.redact import one_line

EVERYTHING = "*"
_stem = lru_cache(100_000)(stem)


def whole_words(node: Node) -> Node:
    """The query with its plain words as choices that each have to be there whole."""
    if isinstance(node, Group):
        members = [
            whole_words(one) for one in node.members if not isinstance(one, Words) or RUN.search(one.text)
        ]
        return Group(node.operator, tuple(members))
    if isinstance(node, Exact):
        return node
    words = [
        word for word in fold(node.text).replace(",", " ").replace("、", " ").split() if RUN.search(word)
    ]
    meaningful = [word for word in words if word not in stop_words() and word not in stop_words("zh")]
    return Group("OR", tuple(map(Exact, meaningful or words)))


def saved_query(query: str) -> Node:
    """Raises BadInputError where a search would make do: nobody is there to read its note."""
    if query.strip() == EVERYTHING:
        return Group("NOT", (Group("OR", ()),))
    parsed = parse(query, lambda name: True)
    if parsed.problem or not RUN.search(fold(query)):
        problem = (parsed.problem or "It has no word").partition(", so ")[0]
        raise BadInputError(f"bad query '{one_line(query, 80)}': {problem[0].lower()}{problem[1:]}")
    node = whole_words(parsed.node)
    for leaf in _leaves(node, with_excluded=True):
        if leaf.field in FILTERS:
            filter_clause(leaf.field, leaf.text)
    return node


class Text:
    """A record, prepared once for any number of queries. `run` is the one that `change:` speaks of."""

    def __init__(self, record: Record, run: int = 0) -> None:
        self.record = record
        self.run = run
        self.lang = stem_language(record.get("lang"))
        self._tokens: dict[str, str] = {}

    @cached_property
    def zones(self) -> dict[str, str]:
        record = self.record
        own = {
            f"field:{fold(name).replace(' ', '_')}": text for name, text in template_fields(record).items()
        }
        keywords = "\n".join(record.get("keywords") or ())
        return {
            "title": record.get("title") or "",
            "text": record.get("text") or "",
            "keywords": keywords,
        } | own

    @cached_property
    def labels(self) -> set[str]:
        return set(filter_labels(self.record))

    def has(self, leaf: Exact, zone: str) -> bool:
        if zone not in self._tokens:
            self._tokens[zone] = f" {' '.join(sequence(fold(self.zones.get(zone, ''))))} "
        wanted, tokens = _sequence(leaf.text), self._tokens[zone]
        if wanted and f" {wanted} " in tokens:
            return True
        if leaf.quoted or not SPACED_WORD.fullmatch(wanted):
            return False
        root = _stem(wanted, self.lang)
        return any(_stem(word, self.lang) == root for word in set(tokens.split()))


@lru_cache(4096)
def _sequence(text: str) -> str:
    return " ".join(sequence(fold(text)))


class Matcher:
    def __init__(self, query: str) -> None:
        self._node = saved_query(query)
        self._wanted = [leaf for leaf in _leaves(self._node) if leaf.field not in FILTERS]

    def matches(self, text: Text) -> bool:
        return _matches(self._node, text)

    def is_hinted_by(self, words: str, lang: str | None = None) -> bool:
        """Whether a few words, such as a link's, have any of those that the query asks for."""
        text = Text({"text": words, "lang": lang})
        return any(text.has(leaf, "text") for leaf in self._wanted)

    def passage(self, text: Text) -> str:
        marks, stems = Marks(), _Stems(text.lang)
        for leaf in self._wanted:
            words = RUN.findall(fold(leaf.text))
            marks.add(words, () if leaf.quoted else [stems[word] for word in words])
        return snippet(text.zones["text"], marks, stems)


class _Stems(dict[str, str]):
    def __init__(self, lang: str) -> None:
        self._lang = lang

    def __missing__(self, word: str) -> str:
        return _stem(word, self._lang)


def _leaves(node: Node, with_excluded: bool = False) -> Iterator[Exact]:
    if isinstance(node, Exact):
        yield node
    elif isinstance(node, Group) and (with_excluded or node.operator != "NOT"):
        for member in node.members:
            yield from _leaves(member, with_excluded)


def _matches(node: Node, text: Text) -> bool:
    if isinstance(node, Group):
        found = (_matches(member, text) for member in node.members)
        return all(found) if node.operator == "AND" else any(found) == (node.operator == "OR")
    assert isinstance(node, Exact)
    if node.field is None:
        return any(text.has(node, zone) for zone in text.zones)
    if node.field in FILTERS and _passes(filter_clause(node.field, node.text, text.run), text):
        return True
    if node.field in FILTERS and node.field not in SHARED_NAMES:
        return False
    return text.has(node, TEXT_FIELDS.get(node.field) or f"field:{fold(node.field)}")


def _passes(clause: Clause, text: Text) -> bool:
    if isinstance(clause, Days):
        return (day := day_of(text.record)) is not None and clause.first <= day <= clause.last
    if isinstance(clause, Bool):
        return not any(_passes(one, text) for one in clause.never)
    return isinstance(clause, Term) and clause.text in text.labels
