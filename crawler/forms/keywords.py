"""Chooses the next keyword from the text harvested so far.

The documents that no query has found are most like those that only one query has found. So a word's promise is
the number of queries whose once-found documents hold it: a word that only came along with one query belongs to a
subject which that query has used up. A word that would match more than the site's cap loses promise quickly,
since the site then shows the same first results as for any other frequent word.
"""

import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from crawler.text import is_stop_word, words
from crawler.text.scripts import HAN_RUN

MOST_DOCUMENTS = 3000
_TEXT_LENGTH = 3000
_TERMS_A_DOCUMENT = 400
_AIM = 0.9
"""Of the cap."""


def terms_of(text: str) -> list[str]:
    """Distinct words that a search can take, in order. A single Chinese character is one, too."""
    found = dict.fromkeys(word.lower() for word in words(text[:_TEXT_LENGTH]))
    return [
        sys.intern(word)
        for word in found
        if len(word) <= 30
        and word.isalpha()
        and (len(word) > 2 or not word.isascii())
        and not is_stop_word(word)
    ]


@dataclass(slots=True)
class _Document:
    query: int
    terms: set[str] = field(default_factory=set)
    found_again: bool = False


class Keywords:
    def __init__(self) -> None:
        self.frequency: Counter[str] = Counter()
        self._documents: dict[str, _Document] = {}
        self._in_titles: Counter[str] = Counter()
        self._once: dict[int, Counter[str]] = {}
        self._promise: dict[str, float] = {}
        self._asked: set[str] = set()
        # By kind of word, [queries that found something, queries]: a site may search titles only, or refuse
        # single characters.
        self._answered: dict[tuple[bool, bool], list[int]] = {}

    def __len__(self) -> int:
        return len(self._documents)

    def found(self, key: str, query: int, title: str) -> None:
        if document := self._documents.get(key):
            if not document.found_again:
                self._count(document, document.terms, -1)
                document.found_again = True
        elif len(self._documents) < MOST_DOCUMENTS:
            self._documents[key] = _Document(query)
            characters = [character for run in HAN_RUN.findall(title[:100]) for character in run]
            self._in_titles.update(self._add(key, [*terms_of(title), *characters]))

    def holds(self, key: str) -> bool:
        return key in self._documents

    def read(self, key: str, text: str) -> None:
        """Adds text to a document that has been found."""
        if key in self._documents:
            self._add(key, terms_of(text))

    def _add(self, key: str, terms: list[str]) -> list[str]:
        document = self._documents[key]
        room = max(_TERMS_A_DOCUMENT - len(document.terms), 0)
        new = list(islice((term for term in dict.fromkeys(terms) if term not in document.terms), room))
        document.terms.update(new)
        self.frequency.update(new)
        if not document.found_again:
            self._count(document, new, 1)
        return new

    def _count(self, document: _Document, terms: list[str] | set[str], change: int) -> None:
        once, promise = self._once.setdefault(document.query, Counter()), self._promise
        for term in terms:
            before = once[term]
            once[term] = before + change
            promise[term] = promise.get(term, 0.0) + (before + change) ** 0.25 - before**0.25

    def asked(self, word: str, hits: int) -> None:
        """Call it before `found` for that query's documents."""
        self._asked.add(word)
        if word in self.frequency:
            tally = self._answered.setdefault(self._kind(word), [0, 0])
            tally[0] += hits > 0
            tally[1] += 1

    def _kind(self, word: str) -> tuple[bool, bool]:
        return word in self._in_titles, len(word) == 1

    def best(self, cap: int | None, growth: float) -> str | None:
        """`growth` is how many documents the site is thought to have for each one that was read."""
        trust = {kind: ((good + 0.5) / (tried + 0.5)) ** 3 for kind, (good, tried) in self._answered.items()}
        titles_only = trust.get((False, False), 1.0) < 0.1
        frequency = self._in_titles if titles_only else self.frequency
        most = _AIM * cap / growth if cap else float("inf")
        best, highest = None, 0.0
        for word, promise in self._promise.items():
            score = promise + 0.01
            if score > highest and word not in self._asked:
                count = frequency.get(word, 0)
                score *= trust.get(self._kind(word), 1.0) * min(1.0, most / max(count - 1, 0.5)) ** 2
                if score > highest:
                    best, highest = word, score
        return best
