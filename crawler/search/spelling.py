"""\"Did you mean\": Western typos and Chinese homophones, put right from the words of the pages."""

import math
import string
from collections.abc import Iterator
from itertools import accumulate, product

from rapidfuzz import process
from rapidfuzz.distance import OSA

from crawler.search.clauses import any_of
from crawler.search.syntax import FILTERS, Part
from crawler.search.vocabulary import WEIGHTS, Vocabulary
from crawler.text.folding import fold_aligned
from crawler.text.scripts import HAN_RUN, RUN, SPACED_WORD
from crawler.text.sounds import homophones
from crawler.text.stop_words import stop_words

_MOST_RUNS = 12
_LONGEST_RUN = 12  # Chinese characters: a longer one is a sentence, which search copes with as it is
_SCANNED_WORDS = 5000
_RARE, _FAR_COMMONER = 2, 200  # a big crawl holds most typos on a page or two
_MOST_TRIALS = 6


def suggest(query: str, parts: list[Part], vocabulary: Vocabulary) -> str | None:
    """`query` with its slips put right, or None if it seems to have none."""
    folded = fold_aligned(query)
    runs = [
        run
        for before, part in zip([None, *parts], parts, strict=False)
        if part.kind in ("word", "phrase")
        and not (before and before.kind == "field" and folded[before.start : before.end - 1] in FILTERS)
        for run in RUN.finditer(folded, part.start, part.end)
    ]
    corrected = query
    for run in reversed(runs[:_MOST_RUNS]):
        fix = _by_sound if HAN_RUN.match(run[0]) else _by_spelling
        if better := fix(run[0], vocabulary):
            corrected = corrected[: run.start()] + better + corrected[run.end() :]
    return corrected if corrected != query else None


def _by_spelling(word: str, vocabulary: Vocabulary) -> str | None:
    if not (3 <= len(word) <= 30 and word.isalpha() and SPACED_WORD.match(word)) or word in stop_words():
        return None
    (own,) = vocabulary.index.frequencies([word])
    if own > _RARE or own * _FAR_COMMONER > vocabulary.pages:
        return None
    # Another form of a word that pages do have is no slip, unless the stemmer only thinks so.
    inflected = not own and vocabulary.count(any_of(vocabulary.western(word, WEIGHTS))) > 0
    counts = _frequencies(sorted(set(_edits(word)) - {word}), vocabulary)
    if not counts and not own and not inflected and len(word) > 4:
        pool = vocabulary.starting(word[0], _SCANNED_WORDS)
        near = process.extract(word, pool, scorer=OSA.distance, score_cutoff=2, limit=20)
        counts = _frequencies([other for other, _, _ in near], vocabulary)
    if inflected:
        counts = {
            other: count for other, count in counts.items() if _is_slip_of_form(word, other, vocabulary)
        }
    likely = {
        other: math.log(n) + _ease(word, other) for other, n in counts.items() if n > own * _FAR_COMMONER
    }
    return max(likely, key=likely.__getitem__, default=None)


def _is_slip_of_form(word: str, other: str, vocabulary: Vocabulary) -> bool:
    """True of "occured" for "occurred", and not of "runs" for "run" or "rugs"."""
    return word[-2:] == other[-2:] and bool(vocabulary.stems(word).keys() & vocabulary.stems(other).keys())


def _edits(word: str) -> Iterator[str]:
    letters = {*string.ascii_lowercase, *word}
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _ease(typed: str, meant: str) -> float:
    """The log odds of a slip. A letter can be dropped or swapped in one way, and be wrong in twenty-five."""
    dropped, swapped = len(typed) < len(meant), sorted(typed) == sorted(meant)
    doubled = _squeezed(typed) == _squeezed(meant)
    vowel = typed.translate(_VOWELS) == meant.translate(_VOWELS)
    ease = 4.0 if doubled else 3.0 if dropped or swapped else 2.0 if vowel else 0.0
    return ease - 2.0 * (typed[0] != meant[0])


_VOWELS = str.maketrans("eiouy", "aaaaa")


def _squeezed(word: str) -> str:
    return "".join(letter for at, letter in enumerate(word) if word[at - 1 : at] != letter)


def _by_sound(run: str, vocabulary: Vocabulary) -> str | None:
    if not 2 <= len(run) <= _LONGEST_RUN:
        return None
    pieces = vocabulary.analyser.segment(run)
    counts = vocabulary.index.frequencies(pieces)
    # A slip leaves a word that no page has, or characters that make no word.
    suspects = {
        at
        for piece, count, end in zip(pieces, counts, accumulate(map(len, pieces)), strict=True)
        if not count and (len(piece) == 1 or piece not in stop_words("zh"))
        for at in range(end - len(piece), end)
    }
    if not suspects or _is_written(run, vocabulary):
        return None
    trials = list(_sound_alikes(run, suspects, vocabulary))
    counts_of = _frequencies(sorted({word for _, word in trials}), vocabulary)
    ranked = sorted(
        (
            (len(word), -OSA.distance(word, run[start : start + len(word)]), counts_of[word], start, word)
            for start, word in trials
            if word in counts_of
        ),
        reverse=True,
    )
    for *_, start, word in ranked[:_MOST_TRIALS]:
        end = start + len(word)
        better = run[:start] + word + run[end:]
        if better == word or _fits_in(run, better, start, end, vocabulary):
            return better
    return None


def _sound_alikes(run: str, suspects: set[int], vocabulary: Vocabulary) -> Iterator[tuple[int, str]]:
    """(start, word) for the words that sound like a stretch of `run` with a suspect character in it."""
    knows = vocabulary.analyser.knows
    for start in range(len(run) - 1):
        for end in range(start + 2, min(start + 8, len(run)) + 1):
            typed = run[start:end]
            wrong = [at - start for at in range(start, end) if at in suspects]
            # Pages have names that the dictionary lacks, but only a whole run is worth asking the index for.
            whole = typed == run
            for at in wrong:
                for character in homophones(typed[at]):
                    word = typed[:at] + character + typed[at + 1 :]
                    if word != typed and (whole or knows(word)):
                        yield start, word
            if len(typed) == len(wrong) == 2 and len(run) <= 6:
                alike = map("".join, product(*map(homophones, typed)))
                yield from ((start, word) for word in alike if word != typed and knows(word))


def _fits_in(run: str, better: str, start: int, end: int, vocabulary: Vocabulary) -> bool:
    """Whether pages have the new word beside its neighbours, and never what was typed."""
    if vocabulary.compact:
        return len(vocabulary.analyser.segment(better)) < len(vocabulary.analyser.segment(run))
    if _is_written(run[start:end], vocabulary):
        return False
    sides = [better[max(start - 2, 0) : end], better[start : end + 2]]
    return end - start > 3 or any(len(side) > end - start and vocabulary.occurs(side) for side in sides)


def _is_written(text: str, vocabulary: Vocabulary) -> bool:
    return not vocabulary.compact and vocabulary.occurs(text)


def _frequencies(words: list[str], vocabulary: Vocabulary) -> dict[str, int]:
    return {
        word: count for word, count in zip(words, vocabulary.index.frequencies(words), strict=True) if count
    }
