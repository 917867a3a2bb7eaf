"""The stretch of a page that answers the query best, and where the query's words stand in it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from crawler.search.results import Span
from crawler.text.folding import fold_aligned, simplify
from crawler.text.scripts import HAN_RUN, SPACED_WORD, has_han

_WIDTH = 200  # Western characters; Chinese says as much in half
_CHUNK = 5000
_SCANNED = 500_000
_MOST_MATCHES = 100
_ACCENTED = "\u00e0-\u017f"
_SENTENCE_END = re.compile(r"[。！？；\n]|[.!?] ")


@dataclass(slots=True)
class Marks:
    """What to highlight."""

    strings: set[str] = field(default_factory=set)  # Chinese and the like: anywhere
    words: set[str] = field(default_factory=set)  # Western: whole words only
    stems: set[str] = field(default_factory=set)

    def add(self, words: Iterable[str], stems: Iterable[str] = ()) -> None:
        for word in words:
            (self.words if SPACED_WORD.fullmatch(word) else self.strings).add(word)
        self.stems.update(stems)

    def find(self, text: str, stem_of: Mapping[str, str]) -> list[tuple[int, int, str]]:
        """Each match in order, with a key that is the same for matches of one query word."""
        # Folding is most of the cost, and Chinese characters need only the cheap part of it.
        folded = (
            simplify(text) if HAN_RUN.fullmatch("".join(self.strings | self.words)) else fold_aligned(text)
        )
        found = []
        if self.strings:
            longest_first = "|".join(map(re.escape, sorted(self.strings, key=lambda s: (-len(s), s))))
            found += [(*match.span(), match[0]) for match in re.finditer(longest_first, folded)]
        if self.words:
            for opening in _openings(frozenset(self.words | self.stems)).finditer(folded):
                at = opening.start()
                word = not (at and SPACED_WORD.match(folded, at - 1, at)) and SPACED_WORD.match(folded, at)
                if word and (word[0] in self.words or stem_of[word[0]] in self.stems):
                    found.append((*word.span(), stem_of[word[0]] or word[0]))
        return sorted(found)

    def spans(self, text: str, stem_of: Mapping[str, str]) -> tuple[Span, ...]:
        merged: list[Span] = []
        for start, end, _ in self.find(text, stem_of):
            if merged and start <= merged[-1][1]:
                before = merged.pop()
                start, end = before[0], max(end, before[1])
            merged.append((start, end))
        return tuple(merged)


@lru_cache(64)
def _openings(words: frozenset[str]) -> re.Pattern[str]:
    """Finds where a word starts like one of `words`, accents aside: only those are worth stemming."""
    starts = {word[: max(min(len(word) - 1, 3), 1)] for word in words}
    choices = ("".join(f"[{re.escape(letter)}{_ACCENTED}]" for letter in start) for start in sorted(starts))
    return re.compile(f"(?<![a-z])(?:{'|'.join(choices)})")


def snippet(text: str, marks: Marks, stem_of: Mapping[str, str]) -> str:
    width = _WIDTH // 2 if has_han(text[:_WIDTH]) else _WIDTH
    first, last = _best_stretch(text, marks, stem_of, width)
    # Open at the sentence's start if that leaves the matches in view.
    earliest = max(last - width, first - width // 2, 0)
    ends = [end.end() for end in _SENTENCE_END.finditer(text, earliest, first)]
    start = ends[-1] if ends else _word_start(text, earliest, first)
    end = _word_start(text, start + width, start + width + 20)
    body = " ".join(text[start:end].split())
    return f"{'…' if start and not ends else ''}{body}{'…' if end < len(text) else ''}"


def _best_stretch(text: str, marks: Marks, stem_of: Mapping[str, str], width: int) -> Span:
    """The matches within `width` of one another that cover most of the query."""
    matches: list[tuple[int, int, str]] = []
    # A long page is read only as far as its first matches.
    for at in range(0, min(len(text), _SCANNED) if marks.strings or marks.words else 0, _CHUNK):
        chunk = text[at : at + _CHUNK + width]
        if matches := [(at + a, at + b, key) for a, b, key in marks.find(chunk, stem_of)[:_MOST_MATCHES]]:
            break
    best, stretch = 0, (0, 0)
    for number, (first, _, _) in enumerate(matches):
        inside = [match for match in matches[number : number + 20] if match[1] <= first + width]
        covered = sum(min(len(key), 4) for key in {key for _, _, key in inside})
        if covered > best:
            best, stretch = covered, (first, inside[-1][1])
    return stretch


def _word_start(text: str, at: int, latest: int) -> int:
    """`at`, moved on so as not to cut a Western word."""
    while 0 < at < min(latest, len(text)) and SPACED_WORD.fullmatch(text[at - 1 : at + 1]):
        at += 1
    return at
