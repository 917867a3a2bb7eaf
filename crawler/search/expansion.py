"""Full forms for the abbreviations in a query: those that pages define, and those that fit."""

import math
import re
from itertools import islice

from crawler.search.names import DEFINES, name_in
from crawler.search.vocabulary import Vocabulary
from crawler.text.abbreviations import fit, in_order, is_organisation
from crawler.text.scripts import HAN_RUN

_LONGEST_ABBREVIATION = 8
_SCANNED = 3000
_CANDIDATES = 60
_WORST_FIT = -1.0  # for each character of the abbreviation; a word that no page has may fit worse
_WORST_FIT_IF_ABSENT = -1.7
_POPULARITY = 0.1
_MOST_FORMS = 3
_CLOSE = 0.8
_ORDINARY = 10  # a word this many times commoner than a name is an ordinary word, not its abbreviation


def defined_forms(text: str, vocabulary: Vocabulary) -> list[str]:
    """What pages say that `text` is short for, or is shortened to."""
    if not re.fullmatch(r"[^\W_]+(?: [^\W_]+)*", text):
        return []
    terms = vocabulary.index.names(text + DEFINES, 2)
    return [term.partition(DEFINES)[2] for term in terms if vocabulary.has_name(term)]


def likely_forms(short: str, own: int, vocabulary: Vocabulary) -> list[str]:
    """The name that `short` most likely abbreviates, then any close behind. `own` pages have it."""
    if not (2 <= len(short) <= _LONGEST_ABBREVIATION and HAN_RUN.fullmatch(short)):
        return []
    # Dictionaries tag the abbreviations they know with j. Their other words mostly mean what they say.
    marked = vocabulary.analyser.tag(short) == [(short, "j")]
    ordinary = not marked and vocabulary.analyser.knows(short)
    if not marked and own > max(vocabulary.pages / 50, 100):
        return []

    def plausible(name: str, count: int) -> bool:
        if not own:
            return True
        rare_enough = marked or own <= count * _ORDINARY
        return rare_enough and short not in name and (not ordinary or is_organisation(name))

    candidates = {
        name: count
        for term, count in vocabulary.index.names(short[0], _SCANNED).items()
        if short[-1] in term and DEFINES not in term
        if (name := name_in(term)) != short and in_order(short, name) and plausible(name, count)
    }
    worst = len(short) * (_WORST_FIT if own or ordinary else _WORST_FIT_IF_ABSENT)
    ranked = []
    for name, count in islice(candidates.items(), _CANDIDATES):
        score = fit(short, vocabulary.analyser.words(name, "fine"))
        if score is not None and score > worst and vocabulary.has_name(name):
            ranked.append((score + _POPULARITY * math.log(count), name))
    ranked.sort(reverse=True)
    return [name for score, name in ranked[:_MOST_FORMS] if score > ranked[0][0] - _CLOSE]
