"""The rest of a word or a phone number that is being typed."""

import re

from crawler.search.syntax import LONGEST_QUERY
from crawler.search.vocabulary import Vocabulary
from crawler.text.folding import fold_aligned
from crawler.text.scripts import HAN_RUN, RUN

_NUMBER = re.compile(r"(?<![0-9a-z])\+?\(?[0-9][-0-9() ]*$")
_LONGEST_PREFIX = 8


def complete(typed: str, limit: int, vocabulary: Vocabulary) -> list[str]:
    """`typed`, finished in the ways that most pages have."""
    found: dict[str, None] = {}
    for start, prefix in _prefixes(fold_aligned(typed)) if len(typed) <= LONGEST_QUERY else ():
        if len(found) >= limit:
            break
        words = vocabulary.index.words(prefix, 2 * limit + 1)
        counts = dict(zip(words, vocabulary.index.frequencies(words), strict=True))
        if HAN_RUN.match(prefix) and len(prefix) > 1:
            names = vocabulary.index.names(prefix, limit)
            counts = {n: names[n] for n in names if HAN_RUN.fullmatch(n) and vocabulary.has_name(n)} | counts
        for word in sorted(counts, key=lambda word: (-counts[word], word)):
            if counts[word] and word != prefix:
                found[typed[:start] + word] = None
        if found:
            break
    return list(found)[:limit]


def _prefixes(folded: str) -> list[tuple[int, str]]:
    """Where the unfinished word may start, and how the index would spell it, likeliest first."""
    found = []
    if number := _NUMBER.search(folded):
        found.append((number.start(), re.sub("[^0-9]", "", number[0])))
    runs = list(RUN.finditer(folded))
    if runs and runs[-1].end() == len(folded):
        start = runs[-1].start()
        starts = (
            range(max(start, len(folded) - _LONGEST_PREFIX), len(folded))
            if HAN_RUN.match(folded[-1])
            else [start]
        )
        found += [(at, folded[at:]) for at in starts]
    return list(dict.fromkeys(found))
