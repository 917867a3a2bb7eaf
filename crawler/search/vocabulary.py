"""What one generation of an index knows of words. Answers are kept for as long as the generation lasts."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from crawler.search.clauses import Clause, Everything, Phrase, Term, all_of, any_of, best_of
from crawler.search.entries import field_label
from crawler.search.index import LABELS, NAMES, Index
from crawler.search.source import Standing
from crawler.text.scripts import has_han
from crawler.text.stop_words import stop_words
from crawler.text.terms import GAP, TermMaker, sequence
from crawler.text.western import stem_language

Zones = Mapping[str, float]  # where to look, and how much a match there adds to the score

WEIGHTS: Zones = {"title": 2.0, "text": 1.0, "keywords": 0.3, "fields": 1.0}
_MAIN_LANGUAGE = 0.05  # least share of the pages
_MINOR_STEM = 0.7


class Vocabulary:
    def __init__(
        self, index: Index, maker: TermMaker, compact: bool, standing: Standing | None = None
    ) -> None:
        self.standing = standing or Standing()
        self.index = index
        self.maker = maker
        self.analyser = maker.analyser
        self.compact = compact
        self.count = lru_cache(4096)(index.count)
        self.starting = lru_cache(64)(index.words)

    @property
    def pages(self) -> int:
        return self.count(Everything())

    @cached_property
    def languages(self) -> dict[str, bool]:
        """The languages that pages were stemmed in, and whether each is a main one."""
        counts = self.index.facets(Everything(), ["lang"], 200)["lang"]
        stemmed = {"en": self.pages - sum(counts.values())}
        for lang, count in counts.items():
            stemmed[stem_language(lang)] = stemmed.get(stem_language(lang), 0) + count
        return {lang: count >= self.pages * _MAIN_LANGUAGE for lang, count in stemmed.items() if count}

    def is_stop_word(self, word: str) -> bool:
        """A query does not say its language, so a word like "war" is kept if any main language needs it."""
        votes = [word in stop_words(lang) for lang, main in self.languages.items() if main]
        return any(votes) and (all(votes) or word in stop_words())

    def has_field(self, name: str) -> bool:
        return self.count(Term(LABELS, field_label(name))) > 0

    def has_name(self, term: str) -> bool:
        return self.count(Term(NAMES, term)) > 0

    def stems(self, word: str) -> dict[str, float]:
        """Each stem that a Western word may be indexed under, with how far to trust it."""
        found: dict[str, float] = {}
        for lang, main in self.languages.items():
            if stem := self.maker.stems(lang)[word]:
                found[stem] = max(found.get(stem, 0), 1 if main else _MINOR_STEM)
        return found

    def western(self, word: str, zones: Zones) -> list[Clause]:
        """A clause for each zone that matches any form of a Western word."""
        if not (stems := self.stems(word)):
            return self.tokens([word], zones)
        return [
            best_of(Term(f"{zone}_words", stem, zones[zone] * trust) for stem, trust in stems.items())
            for zone in zones
        ]

    def chinese(self, word: str, zones: Zones, weight: float = 1) -> list[Clause]:
        return [Term(f"{zone}_words", word, zones[zone] * weight) for zone in zones]

    def tokens(self, tokens: Sequence[str], zones: Zones, weight: float = 1) -> list[Clause]:
        """A clause for each zone that matches `tokens` in a row; in a compact index, in any order."""
        row = tuple(tokens)
        found: list[Clause] = []
        for zone in zones:
            field, boost = f"{zone}_sequence", zones[zone] * weight
            if len(row) > 1 and not self.compact:
                found.append(Phrase(field, row, boost))
            else:
                found.append(all_of(Term(field, token, boost) for token in row if token != GAP))
        return found

    def phrase(self, folded: str, zones: Zones, weight: float = 1) -> list[Clause]:
        rows = self.tokens(sequence(folded), zones, weight)
        if not (self.compact and has_han(folded)):
            return rows
        # Characters in any order would match almost anything: ask for the words too.
        words = [word for word in self.analyser.words(folded, "fine") if self.maker.chinese_words(word)]
        return [
            all_of([row, *(Term(f"{zone}_words", word, zones[zone] * weight) for word in words)])
            for zone, row in zip(zones, rows, strict=True)
        ]

    def occurs(self, tokens: Sequence[str]) -> bool:
        return self.count(any_of(self.tokens(tokens, WEIGHTS))) > 0
