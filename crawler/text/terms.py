"""A text as an index holds it, in two layers: words to rank by, and a sequence to find phrases in."""

import re
from collections.abc import Callable
from typing import NamedTuple

from crawler.text.analyser import Analyser, fingerprint_of
from crawler.text.scripts import HAN, SPACED, UNSPACED, UNSPACED_RUN, has_han
from crawler.text.stop_words import stop_words

GAP = "|"  # stands in a sequence where a Chinese clause ends, so that no phrase runs across
LONGEST_WORD = 64

_RUN = re.compile(f"([{HAN}{UNSPACED}{GAP}]+)|({SPACED})")
# SPACED again, for the many texts that need none of its slow classes.
_ASCII_WORD = re.compile(
    r"[a-z0-9]++(?:(?<=[0-9])\.(?=[0-9])[a-z0-9]++)*+(?:(?<=[a-z])(?:\+\+|#)(?![a-z0-9]))?"
)
_CLAUSE_END = re.compile(f"[,.;:!?。、\n](?<=[{HAN}].)[,.;:!?。、\\s]*+(?=[{HAN}])", re.DOTALL)
_GROUPED_DIGITS = re.compile(r"[0-9](?<![0-9]{2})[0-9]{0,4}+(?:[-) ]{1,2}[0-9]{2,8}+){1,4}+")
_DATE = re.compile(r"(?:19|20)\d\d-(?:\d\d-\d\d|19\d\d|20\d\d)\b.*")
_REMEMBERED = 500_000
_CHINESE_STOP_WORDS = stop_words("zh")


class Terms(NamedTuple):
    words: str  # stems, Chinese words and the words inside those, with spaces between; no stop words
    sequence: str  # each Chinese character and each Western word, in order
    pieces: list[str]  # the analyser's cut, if there was Chinese to cut


class TermMaker:
    """Most of a text is words met before, so each word's terms are worked out once."""

    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self.fingerprint = fingerprint_of(analyser)
        self._chinese = _Memo(self._chinese_terms)
        self._western: dict[str, _Memo] = {}

    def terms(self, folded: str, lang: str) -> Terms:
        stems = self.stems(lang).__getitem__
        if folded.isascii():
            western = _ASCII_WORD.findall(folded)
            return Terms(" ".join(map(stems, western)), " ".join(western), [])
        runs = _runs(folded)
        pieces = self.analyser.segment(folded) if has_han(folded) else []
        words = [stems(word) for _, word in runs if word]
        words += filter(None, map(self._chinese.__getitem__, pieces))
        words += [pair for run in UNSPACED_RUN.findall(folded) for pair in pairs(run)]
        return Terms(" ".join(words), _spaced_out(runs), pieces)

    def stems(self, lang: str) -> dict[str, str]:
        """Maps any folded Western word to its stem, or to nothing if it is not indexed as a word."""
        if lang not in self._western:
            stop = stop_words(lang)

            def term(word: str) -> str:
                return "" if word in stop or len(word) > LONGEST_WORD else self.analyser.stem(word, lang)

            self._western[lang] = _Memo(term)
        return self._western[lang]

    def chinese_words(self, piece: str) -> list[str]:
        return self._chinese[piece].split()

    def _chinese_terms(self, piece: str) -> str:
        # Single characters are in the sequence already.
        if not 1 < len(piece) <= LONGEST_WORD or not has_han(piece) or piece in _CHINESE_STOP_WORDS:
            return ""
        # With the dictionary's words of two and three characters inside it, which may overlap.
        inner = (piece[at : at + n] for n in range(2, min(len(piece), 4)) for at in range(len(piece) - n + 1))
        return " ".join([piece, *filter(self.analyser.knows, inner)])


def sequence(folded: str) -> list[str]:
    return _spaced_out(_runs(folded)).split()


def _runs(folded: str) -> list[tuple[str, str]]:
    """(characters that are a token each, a Western word), one of the two being empty."""
    return _RUN.findall(_CLAUSE_END.sub(GAP, folded.replace(GAP, " ")))


def _spaced_out(runs: list[tuple[str, str]]) -> str:
    return " ".join([word or " ".join(characters) for characters, word in runs])


def pairs(run: str) -> list[str]:
    """Overlapping pairs of characters: the words of a script that we have no dictionary for."""
    return [run[at : at + 2] for at in range(len(run) - 1)]


def phone_numbers(folded: str) -> list[str]:
    """The digits of each number in groups, such as (010) 6610-6114, with and without a country code."""
    found = []
    for match in _GROUPED_DIGITS.finditer(folded):
        groups = re.findall("[0-9]+", match[0])
        international = folded[match.start() - 1 : match.start()] == "+"
        if not _DATE.fullmatch(match[0]):
            numbers = ["".join(groups), "".join(groups[1:])][: 1 + (international and len(groups) > 2)]
            found += [number for number in numbers if 7 <= len(number) <= 15]
    return found


class _Memo(dict[str, str]):
    def __init__(self, work: Callable[[str], str]) -> None:
        self._work = work

    def __missing__(self, key: str) -> str:
        if len(self) >= _REMEMBERED:
            self.clear()
        value = self[key] = self._work(key)
        return value
