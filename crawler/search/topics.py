"""What pages are about: the words to find similar pages by, and the labels to group results under."""

import math
from collections import Counter
from collections.abc import Sequence

from crawler.model.records import Record
from crawler.search.clauses import Clause, any_of
from crawler.search.snippets import Marks
from crawler.search.vocabulary import Vocabulary
from crawler.text import fold
from crawler.text.scripts import SPACED_WORD, UNSPACED_RUN, has_han
from crawler.text.stop_words import stop_words
from crawler.text.terms import LONGEST_WORD, pairs
from crawler.text.western import stem_language

_READ_FOR_SIMILAR = 20_000
_READ_FOR_CLUSTERS = 400
_WEIGHED = 150
_TELLING = 20
_MOST_CLUSTERS = 8
_HEADING = 3  # a word of the title or the keywords counts this many times


def like(record: Record, vocabulary: Vocabulary) -> Clause:
    """Matches pages by the words that set `record` apart."""
    counts = dict(_subject_words(record, _READ_FOR_SIMILAR, vocabulary).most_common(_WEIGHED))
    rarity = _rarity(list(counts), vocabulary)
    telling = sorted(rarity, key=lambda word: -math.sqrt(counts[word]) * rarity[word])[:_TELLING]
    zones = {"title": 1.0, "text": 1.0}
    return any_of(
        clause
        for word in telling
        for clause in (vocabulary.western if SPACED_WORD.fullmatch(word) else vocabulary.chinese)(word, zones)
    )


def group(records: Sequence[Record], asked: Marks, vocabulary: Vocabulary) -> list[tuple[str, list[int]]]:
    """(label, positions in `records`). A label is a word that many results share and few pages have."""
    stem_of = vocabulary.maker.stems("en")
    holders: dict[str, dict[int, float]] = {}
    spellings: dict[str, Counter[str]] = {}
    for position, record in enumerate(records):
        for word, count in _subject_words(record, _READ_FOR_CLUSTERS, vocabulary).items():
            key = word if has_han(word) else stem_of[word] or word
            if key not in asked.stems and word not in asked.words and word not in asked.strings:
                holders.setdefault(key, {})[position] = math.sqrt(count)
                spellings.setdefault(key, Counter())[word] += count
    most = max(0.7 * len(records), 2)
    shared = [key for key, held in holders.items() if 1 < len(held) <= most]
    shared = sorted(shared, key=lambda key: -sum(holders[key].values()))[:_WEIGHED]
    labels = {spellings[key].most_common(1)[0][0]: holders[key] for key in shared}
    rarity = _rarity(list(labels), vocabulary)

    left = set(range(len(records)))
    groups: list[tuple[str, list[int]]] = []

    def worth(label: str) -> float:
        fresh = [weight for position, weight in labels[label].items() if position in left]
        return (len(fresh) > 1) * sum(fresh) * len(fresh) / len(labels[label]) * rarity[label]

    while rarity and len(groups) < _MOST_CLUSTERS and worth(best := max(rarity, key=worth)):
        members = sorted(left & labels[best].keys())
        groups.append((best, members))
        left.difference_update(members)
    return [*groups, ("", sorted(left))] if left else groups


def _subject_words(record: Record, length: int, vocabulary: Vocabulary) -> Counter[str]:
    stop = stop_words(stem_language(record.get("lang"))) | stop_words("zh")
    heading = "\n".join([record.get("title") or "", *(record.get("keywords") or ())])
    counts: Counter[str] = Counter()
    for text, weight in ((heading, _HEADING), ((record.get("text") or "")[:length], 1)):
        folded = fold(text)
        words = SPACED_WORD.findall(folded)
        words += [pair for run in UNSPACED_RUN.findall(folded) for pair in pairs(run)]
        if has_han(folded):
            words += filter(has_han, vocabulary.analyser.segment(folded))
        for word in words:
            if 1 < len(word) <= LONGEST_WORD and word not in stop and not word[0].isdigit():
                counts[word] += weight
    return counts


def _rarity(words: list[str], vocabulary: Vocabulary) -> dict[str, float]:
    """The inverse frequency of those words that more than one page has."""
    counts = vocabulary.index.frequencies(words)
    return {w: math.log(1 + vocabulary.pages / n) for w, n in zip(words, counts, strict=True) if n > 1}
