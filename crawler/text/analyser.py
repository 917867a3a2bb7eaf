"""The analyser: a dictionary or a trained lexicon, with the user's words on top."""

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Literal, cast, get_args

from crawler.errors import BadInputError, check_type
from crawler.text.folding import fold_aligned
from crawler.text.lexicon import Lexicon, shape
from crawler.text.lists import UserWord
from crawler.text.scripts import HAN_RUN, RUN, SPACED, UNSPACED, has_han
from crawler.text.tagging import Tagger
from crawler.text.trained import TrainedSegmenter
from crawler.text.western import stem

if TYPE_CHECKING:
    from rjieba import Jieba

Grain = Literal["coarse", "fine", "characters"]

_USER_WORD_COUNT = 2000
_SPELT = re.compile(f"[{UNSPACED}]+|{SPACED}")
_PIECE = re.compile(rf"{_SPELT.pattern}|\S")


class Analyser:
    """Cuts Chinese into words and stems Western ones.

    To plug in your own, subclass it and override `segment`, `stem` or both. Raise `version` whenever their
    results change: indexes made with another version are rebuilt.
    """

    version = 1

    # Set by `make_analyser`, so that a subclass's __init__ is its own.
    _dictionary: Sequence[UserWord] = ()
    _packed_lexicon: bytes | None = None

    def segment(self, folded: str) -> list[str]:
        """Pieces that, joined, give the folded text back."""
        return self._trained.cut(folded) if self._trained else self._jieba.cut(folded)

    def stem(self, word: str, lang: str) -> str:
        """The form under which a folded Western word is indexed."""
        return stem(word, lang)

    def words(self, text: str, grain: Grain = "coarse") -> list[str]:
        """The words of `text` in order and as written, without punctuation."""
        if grain not in get_args(Grain):
            raise BadInputError(f"the grain is coarse, fine or characters, not {grain!r}")
        found: list[str] = []
        for word in filter(RUN.search, self._pieces(text)):
            if grain == "coarse" or not HAN_RUN.fullmatch(word):
                found.append(word)
            else:
                found.extend(self._split(word) if grain == "fine" else word)
        return found

    def tag(self, text: str) -> list[tuple[str, str]]:
        """Each piece of `text` but spaces, with its part of speech: the lexicon's tags, or else jieba's."""
        pieces = [piece for piece in self._pieces(text) if piece.strip()]
        folded = [self._spelling(piece) for piece in pieces]
        tags = self._tagger.tag(folded) if self._lexicon else map(self._dictionary_tag, folded)
        own = self._user_tags
        return [(piece, own.get(key, tag)) for piece, key, tag in zip(pieces, folded, tags, strict=True)]

    def knows(self, word: str) -> bool:
        """Whether a folded word is in the dictionary."""
        return self._jieba.has_word(word)

    def _pieces(self, text: str) -> list[str]:
        """The words and punctuation of `text`, as written."""
        check_type("a text", text, str, "str")
        if not has_han(text):
            return _PIECE.findall(text)
        folded = fold_aligned(text)
        # Dictionaries spell the words of other scripts letter by letter.
        inside = {at for word in _SPELT.finditer(text) for at in range(word.start() + 1, word.end())}
        cuts = [at for at in accumulate(map(len, self.segment(folded)), initial=0) if at not in inside]
        return [text[start:end] for start, end in pairwise(cuts)]

    def _split(self, word: str) -> list[str]:
        """A long word as short ones that do not overlap; pairs are preferred."""
        if len(word) < 4:
            return [word]
        folded = fold_aligned(word)
        best = [(0.0, 0)]  # for each prefix: the cost of its cheapest split, and the length of its last part
        for end in range(1, len(word) + 1):
            choices = [
                (best[end - n][0] + cost, n)
                for n, cost in ((1, 1.6), (2, 1.0), (3, 1.7))
                if n == 1 or (n <= end and self.knows(folded[end - n : end]))
            ]
            best.append(min(choices))
        cuts = [len(word)]
        while cuts[-1]:
            cuts.append(cuts[-1] - best[cuts[-1]][1])
        return [word[start:end] for start, end in pairwise(reversed(cuts))]

    def _dictionary_tag(self, word: str) -> str:
        if has_han(word):
            tagged = self._jieba.tag(word, False)
            # A word that the dictionary lacks, or that a user added without a tag, is most often a name of some kind.
            return (len(tagged) == 1 and tagged[0][1]) or "n"
        return "m" if word[0].isdigit() else "eng" if RUN.match(word) else "x"

    def _spelling(self, word: str) -> str:
        return shape(fold_aligned(word)) if self._packed_lexicon else fold_aligned(word)

    @cached_property
    def _user_tags(self) -> dict[str, str]:
        return {self._spelling(entry.word): entry.tag for entry in self._dictionary if entry.tag}

    @cached_property
    def _lexicon(self) -> Lexicon | None:
        return None if self._packed_lexicon is None else Lexicon.from_bytes(self._packed_lexicon)

    @cached_property
    def _trained(self) -> TrainedSegmenter | None:
        if self._lexicon is None:
            return None
        segmenter = TrainedSegmenter(self._lexicon)
        self._add_user_words(segmenter.jieba)
        return segmenter

    @cached_property
    def _tagger(self) -> Tagger:
        assert self._lexicon
        return Tagger(self._lexicon)

    @cached_property
    def _jieba(self) -> "Jieba":
        if self._trained:
            return self._trained.jieba
        import rjieba

        if not self._dictionary:
            # The module's functions are the methods of one instance, loaded on import.
            return cast("Jieba", rjieba)
        jieba = rjieba.Jieba()
        self._add_user_words(jieba)
        return jieba

    def _add_user_words(self, jieba: "Jieba") -> None:
        for entry in self._dictionary:
            word = self._spelling(entry.word)
            # The suggested count only just beats the word's own parts, and loses to its neighbours.
            jieba.add_word(
                word, entry.frequency or max(jieba.suggest_freq(word), _USER_WORD_COUNT), entry.tag
            )


def make_analyser(
    dictionary: Sequence[UserWord] = (), lexicon: bytes | None = None, kind: type[Analyser] = Analyser
) -> Analyser:
    analyser = kind()
    analyser._dictionary, analyser._packed_lexicon = dictionary, lexicon
    return analyser


def fingerprint_of(analyser: Analyser) -> str:
    """Differs between analysers that may cut a text differently."""
    kind, words = type(analyser), list(map(tuple, analyser._dictionary))
    said = repr((kind.__module__, kind.__qualname__, analyser.version, words))
    return hashlib.sha256(said.encode() + (analyser._packed_lexicon or b"")).hexdigest()[:16]
