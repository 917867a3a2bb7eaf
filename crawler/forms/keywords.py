"""Chooses the next keyword from the text harvested so far.

The documents that no query has found are most like those that only one query has found. So a word's promise is
the number of queries whose once-found documents hold it: a word that only came along with one query belongs to a
subject which that query has used up. A word that would match more than the site's cap loses promise quickly,
since the site then shows the same first results as for any other frequent word.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from crawler.text import is_stop_word, words
from crawler.text.scripts import HAN_RUN

MOST_DOCUMENTS = 3000
_TEXT_LENGTH = 3000
_TERMS_A_DOCUMENT = 400
_MISSES = 3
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


class _Counts:
    """The words of one part of the documents."""

    def __init__(self) -> None:
        self.frequency: Counter[str] = Counter()
        self.promise: dict[str, float] = {}
        self._terms: defaultdict[str, set[str]] = defaultdict(set)
        self._once: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, key: str, terms: Iterable[str], query: int | None) -> None:
        """`query` is the only one that has found the document, or None."""
        known = self._terms[key]
        unknown = (term for term in dict.fromkeys(terms) if term not in known)
        new = list(islice(unknown, _TERMS_A_DOCUMENT - len(known)))
        known.update(new)
        self.frequency.update(new)
        if query is not None:
            self._count(query, new, 1)

    def found_again(self, key: str, query: int) -> None:
        self._count(query, self._terms[key], -1)

    def _count(self, query: int, terms: Iterable[str], change: int) -> None:
        once, promise = self._once[query], self.promise
        for term in terms:
            before = once[term]
            once[term] = before + change
            promise[term] = promise.get(term, 0.0) + (before + change) ** 0.25 - before**0.25


class Keywords:
    def __init__(self) -> None:
        self._only_by: dict[str, int | None] = {}
        self._titles, self._texts = _Counts(), _Counts()
        self.frequency = self._texts.frequency
        self._asked: set[str] = set()
        self._most_hits = 0
        self._misses = 0
        """Signs that the site searches titles only, less signs that it does not."""
        # By kind of word, [queries that found something, queries]: a site may refuse single characters.
        self._answered: dict[tuple[bool, bool], list[int]] = {}

    def __len__(self) -> int:
        return len(self._only_by)

    def holds(self, key: str) -> bool:
        return key in self._only_by

    def found(self, key: str, query: int, title: str) -> None:
        if key not in self._only_by and len(self) < MOST_DOCUMENTS:
            self._only_by[key] = query
            terms = terms_of(title) + [character for run in HAN_RUN.findall(title[:100]) for character in run]
            for counts in (self._titles, self._texts):
                counts.add(key, terms, query)
        elif (first := self._only_by.get(key)) is not None:
            self._only_by[key] = None
            for counts in (self._titles, self._texts):
                counts.found_again(key, first)

    def read(self, key: str, text: str) -> None:
        """Adds text to a document that has been found."""
        if key in self._only_by:
            self._texts.add(key, terms_of(text), self._only_by[key])

    def asked(self, word: str, hits: int) -> None:
        """Call it before `found` for that query's documents."""
        self._asked.add(word)
        if word in self.frequency and not self._is_wording(word):
            tally = self._answered.setdefault(self._kind(word), [0, 0])
            tally[0] += hits > 0
            tally[1] += 1
            # A site that searches the text returns at least the documents that are known to hold the word.
            known, in_titles = self.frequency[word], self._titles.frequency[word]
            if 2 * hits < known and in_titles <= hits < self._most_hits and (hits or len(word) > 1):
                self._misses += 1
            elif hits >= known > 2 * in_titles:
                self._misses -= abs(self._misses) < _MISSES
        self._most_hits = max(self._most_hits, hits)

    def _is_wording(self, word: str) -> bool:
        """What nearly every page says outside its title belongs to the site, and its search may not know it."""
        return self.frequency[word] > max(0.9 * len(self), 3) and word not in self._titles.frequency

    def _kind(self, word: str) -> tuple[bool, bool]:
        return word in self._titles.frequency, len(word) == 1

    def best(self, cap: int | None, growth: float) -> str | None:
        """`growth` is how many documents the site is thought to have for each one that was read."""
        trust = {kind: ((good + 0.5) / (tried + 0.5)) ** 3 for kind, (good, tried) in self._answered.items()}
        counts = self._titles if self._misses >= _MISSES else self._texts
        most = _AIM * cap / growth if cap else float("inf")
        best, highest = None, 0.0
        for word, promise in counts.promise.items():
            score = promise + 0.01
            if score > highest and word not in self._asked and not self._is_wording(word):
                excess = max(1.0, (counts.frequency[word] - 1) / most)
                score *= trust.get(self._kind(word), 1.0) / excess**2
                if score > highest:
                    best, highest = word, score
        return best
