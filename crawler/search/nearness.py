"""BM25 knows nothing of word order. Among its best pages, favour those that word it as the query does."""

import re
from collections.abc import Sequence
from itertools import pairwise

from crawler.model.records import Record
from crawler.text.folding import simplify
from crawler.text.scripts import RUN, SPACED_WORD
from crawler.text.stop_words import stop_words
from crawler.text.terms import pairs

_MOST_LIFT = 0.8
_READ = 6000
_SENTENCE_END = re.compile(r"[。！？；!?;\n]|\. ")


def neighbours(folded: str) -> set[str]:
    """What stands side by side in a query: pairs of Chinese characters, and pairs of Western words."""
    runs = list(RUN.finditer(folded))
    found = {pair for run in runs if not SPACED_WORD.match(run[0]) for pair in pairs(run[0])}
    for left, right in pairwise(runs):
        if all(SPACED_WORD.match(run[0]) and run[0] not in stop_words() for run in (left, right)):
            found.add(folded[left.start() : right.end()])
    return found


def rerank(wanted: set[str], query: str, records: Sequence[Record], scores: Sequence[float]) -> list[float]:
    return [score * _lift(wanted, record) for record, score in zip(records, scores, strict=True)]


def _lift(wanted: set[str], record: Record) -> float:
    """From 1 upwards, by the share of `wanted` in the page's best sentence."""
    text = simplify(f"{record.get('title') or ''}\n{(record.get('text') or '')[:_READ]}").lower()
    if not (present := [pair for pair in wanted if pair in text]):
        return 1.0
    best = max(sum(map(sentence.__contains__, present)) for sentence in _SENTENCE_END.split(text))
    return 1 + _MOST_LIFT * best / len(wanted)
