"""From a parsed query to the clause that a back end runs."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from crawler.errors import BadInputError
from crawler.search.clauses import Bool, Clause, Everything, Term, any_of
from crawler.search.entries import field_label
from crawler.search.expansion import defined_forms, likely_forms
from crawler.search.filters import filter_clause
from crawler.search.index import LABELS, NAMES
from crawler.search.matcher import saved_query
from crawler.search.nearness import neighbours
from crawler.search.snippets import Marks
from crawler.search.syntax import FILTERS, SHARED_NAMES, TEXT_FIELDS, Exact, Group, Node, Words
from crawler.search.vocabulary import WEIGHTS, Vocabulary, Zones
from crawler.text import fold
from crawler.text.scripts import HAN_RUN, RUN, SPACED_WORD, UNSPACED_RUN, has_han
from crawler.text.stop_words import stop_words
from crawler.text.terms import GAP, pairs, phone_numbers, sequence

# Weights, against 1 for a word of the query.
_INNER_WORD = 0.5
_RUN = 0.3
_GUESS = 0.2
_ONLY_GUESS = 3.0

_CHARACTER_WEIGHTS = {"title": 0.4, "text": 0.8}
# A few words name a subject, as a title does. What a question asks about its subject is in the text.
_QUESTION_WEIGHTS = {**WEIGHTS, "title": 0.5}

_SHORT_RUN = 8  # characters: a longer run is a sentence, not a name
_SHORT_QUERY = 4  # words
_COMMON_WORD = 500  # pages
_MOST_TERMS = 40
_QUESTION = re.compile("[?谁哪吗]|什么|甚么|多少|怎么|如何|为何")
_NO_PHRASES = "This index is compact and keeps no word order, so a phrase matches its words in any order"


class Planner:
    """Plans one query, and keeps what it learnt on the way: what to highlight, and what to tell the user."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        abbreviations: dict[str, list[str]],
        guess: bool = True,
        is_in_watch: bool = False,
    ) -> None:
        self._guess = guess
        self._is_in_watch = is_in_watch
        self._vocabulary = vocabulary
        self._abbreviations = abbreviations
        self.marks = Marks()
        self.neighbours: set[str] = set()
        self.expansions: dict[str, list[str]] = {}
        self.notes: list[str] = []

    def plan(self, node: Node) -> Clause:
        match node:
            case Words(text):
                return self._words(fold(text))
            case Exact(text, field) if field in FILTERS:
                return Bool(only=(self.filter(field, text),))
            case Exact(text, field, quoted):
                return self._exact(fold(text), field, quoted)
            case Group("OR", members):
                return any_of(map(self.plan, members))
            case Group("NOT", members):
                return Bool(only=(Everything(),), never=self._unmarked(members))
            case Group(_, members):
                excluded = [m for m in members if isinstance(m, Group) and m.operator == "NOT"]
                wanted = [m for m in members if m not in excluded and not _is_punctuation(m)]
                return Bool(
                    must=tuple(map(self.plan, wanted)),
                    only=(Everything(),) if excluded and not wanted else (),
                    never=self._unmarked([inner for group in excluded for inner in group.members]),
                )

    def filter(self, name: str, value: str) -> Clause:
        """A watch's name is a category too."""
        vocabulary = self._vocabulary
        if name in SHARED_NAMES and vocabulary.has_field(name):
            with suppress(BadInputError):
                own = filter_clause(name, value, vocabulary.standing.run)
                return any_of([own, self._exact(fold(value), name, False)])
            return self._exact(fold(value), name, False)
        watches = vocabulary.standing.watches if name == "category" and not self._is_in_watch else ()
        named = [self.watched(query) for watch, query in watches if fold(watch) == fold(value.strip())]
        return any_of([filter_clause(name, value, vocabulary.standing.run), *named])

    def watched(self, query: str) -> Clause:
        planner = Planner(self._vocabulary, {}, guess=False, is_in_watch=True)
        return planner.plan(saved_query(query))

    def _unmarked(self, nodes: Sequence[Node]) -> tuple[Clause, ...]:
        """Plans for what is excluded: nothing to highlight, and no page lost to a guess."""
        return tuple(
            map(Planner(self._vocabulary, self._abbreviations, False, self._is_in_watch).plan, nodes)
        )

    def _words(self, folded: str) -> Clause:
        """A page needs one of the words. Single characters only refine its rank."""
        vocabulary = self._vocabulary
        runs = _distinct(RUN.findall(folded))
        pieces = vocabulary.analyser.segment(folded) if has_han(folded) else []
        chinese = _distinct(piece for piece in pieces if has_han(piece) and piece not in stop_words("zh"))
        western = [run for run in runs if SPACED_WORD.match(run) and not vocabulary.is_stop_word(run)]
        unspaced = _distinct(pair for run in runs if UNSPACED_RUN.match(run) for pair in pairs(run) or [run])
        short = len(chinese) + len(western) <= _SHORT_QUERY
        short_runs = [run for run in runs if HAN_RUN.match(run) and 1 < len(run) <= _SHORT_RUN and short]
        zones = WEIGHTS if short and not _QUESTION.search(folded) else _QUESTION_WEIGHTS
        if len(chinese) + len(western) > 1:
            self.neighbours |= neighbours(folded)

        words = [*western, *phone_numbers(folded), *chinese, *unspaced]
        # In a question, a lone character is too little to match by.
        needed = [c for word in words if short or len(word) > 1 for c in self._word(word, zones)]
        needed += self._runs_cut_otherwise(short_runs)
        if not needed:
            # Only stop words, or only lone characters: so they are what the user is after.
            needed = [c for word in words for c in self._word(word, zones)]
            needed = needed or [c for run in runs for c in self._phrase(run, WEIGHTS)]
        needed += self._abbreviated([" ".join(folded.split()), *short_runs, *chinese, *western], short)

        characters = _distinct(
            c for c in "".join(self._rare(chinese)) if HAN_RUN.match(c) and c not in stop_words("zh")
        )
        refining = tuple(c for one in characters for c in vocabulary.tokens([one], _CHARACTER_WEIGHTS))
        return Bool(must=(any_of(needed),), should=refining) if refining else any_of(needed)

    def _word(self, word: str, zones: Zones) -> list[Clause]:
        vocabulary = self._vocabulary
        if SPACED_WORD.fullmatch(word):
            self.marks.add([word], vocabulary.stems(word))
            return vocabulary.western(word, zones)
        inner = vocabulary.maker.chinese_words(word)[1:]
        self.marks.add([word, *inner])
        if len(word) == 1:
            return vocabulary.tokens([word], zones)
        return vocabulary.chinese(word, zones) + [
            c for part in inner for c in vocabulary.chinese(part, zones, _INNER_WORD)
        ]

    def _runs_cut_otherwise(self, runs: list[str]) -> list[Clause]:
        """A name may be cut otherwise inside a sentence, so look for its characters in a row too."""
        rare = [] if self._vocabulary.compact else self._rare(runs)
        self.marks.add(rare)
        return [clause for run in rare for clause in self._vocabulary.tokens(list(run), WEIGHTS, _RUN)]

    def _rare(self, words: list[str]) -> list[str]:
        """Characters are slow to search by, and add nothing to a word that many pages have whole."""
        counts = self._vocabulary.index.frequencies(words)
        return [word for word, count in zip(words, counts, strict=True) if count < _COMMON_WORD]

    def _exact(self, folded: str, field: str | None, quoted: bool) -> Clause:
        vocabulary = self._vocabulary
        zones = WEIGHTS if field is None else {TEXT_FIELDS.get(field, "fields"): 1.0}
        if not (tokens := sequence(folded)):
            return Bool()
        if len(tokens) == 1 and SPACED_WORD.match(tokens[0]) and not quoted:
            choices = vocabulary.western(tokens[0], zones)
            self.marks.add(tokens, vocabulary.stems(tokens[0]))
        elif not quoted and HAN_RUN.fullmatch(folded) and not self._rare([folded]):
            choices = vocabulary.chinese(folded, zones)
            self.marks.add([folded])
        else:
            choices = self._phrase(folded, zones)
            if quoted and len(tokens) > 1 and vocabulary.compact and _NO_PHRASES not in self.notes:
                self.notes.append(_NO_PHRASES)
        if field is None and not quoted:
            choices += self._abbreviated([folded], short=False)
        if field is None or field in TEXT_FIELDS:
            return any_of(choices)
        inside = (Term(LABELS, field_label(field, token)) for token in tokens if token != GAP)
        return Bool(must=(any_of(choices),), only=tuple(inside))

    def _phrase(self, folded: str, zones: Zones, weight: float = 1) -> list[Clause]:
        self.marks.add(RUN.findall(folded))
        return self._vocabulary.phrase(folded, zones, weight)

    def _abbreviated(self, words: list[str], short: bool) -> list[Clause]:
        """Clauses for the full forms of any of `words`, which come longest first.

        Only in a `short` query of plain words is there a guess at a word that pages have.
        """
        words = _distinct(words)
        found: list[Clause] = []
        for word, pages in zip(words, self._vocabulary.index.frequencies(words), strict=True):
            forms = dict.fromkeys(self._abbreviations.get(word) or defined_forms(word, self._vocabulary), 1.0)
            understood = any(word in longer for longer in self.expansions)
            if not forms and not understood and self._guess and (short or not pages):
                # Where pages use the word itself, they come first. Where none does, a guess is all there is.
                trust = _ONLY_GUESS if short and not pages else _GUESS
                likely = likely_forms(word, pages, self._vocabulary)
                forms = {form: trust / (1 + 3 * rank) for rank, form in enumerate(likely)}
            found += self._full_forms(word, forms)
        return found

    def _full_forms(self, word: str, forms: dict[str, float]) -> list[Clause]:
        if any(word not in form for form in forms):
            self.expansions[word] = list(forms)
        found: list[Clause] = []
        for form, weight in forms.items():
            # A long form has many tokens, and should score as the one word that it stands for.
            found += self._phrase(form, WEIGHTS, weight / max(len(sequence(form)) / 2, 1))
            found.append(Term(NAMES, form, weight * WEIGHTS["title"]))
        return found


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))[:_MOST_TERMS]


def _is_punctuation(node: Node) -> bool:
    return isinstance(node, Words) and not RUN.search(node.text)
