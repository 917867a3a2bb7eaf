"""Segmentation by a trained lexicon: jieba's search for the likeliest path, then words that it never saw."""

import re
from collections import Counter
from math import log

from crawler.text.lexicon import Lexicon, shape
from crawler.text.scripts import HAN, HAN_RUN

_RARE = 2  # words seen this seldom show how new words are spelt
_FREE = 1 / 3000  # a character that is this share of all words by itself is not taken for part of a new one
_NEW_WORD_ODDS = 0.4
_LONGEST_NEW_WORD = 4
_UNSEEN = log(1e-5)
_NUMERALS = "〇○零一二两三四五六七八九十百千万亿"
# Like the other patterns here, it reads the pieces of a text with a line break between each two.
_FALSE_CUT = re.compile(
    f"\n(?=[0%.·/∶—…{_NUMERALS}])(?:"
    "(?<=0\n)(?=[0%万亿]|[.·/∶]\n?0)|(?<=0[.·/∶]\n)(?=0)|(?<=—\n)(?=—)|(?<=…\n)(?=…)"
    f"|(?<=[{_NUMERALS}]\n)(?=[{_NUMERALS}]+\n))"
)


class TrainedSegmenter:
    def __init__(self, lexicon: Lexicon) -> None:
        from rjieba import Jieba

        counts = {word: sum(tags.values()) for word, tags in lexicon.words.items()}
        self.jieba: Jieba = Jieba.empty()  # type: ignore[no-untyped-call]
        for word, count in counts.items():
            self.jieba.add_word(word, count, None)
        total = sum(counts.values())
        alone = {word: count for word, count in counts.items() if len(word) == 1 and HAN_RUN.match(word)}
        self._alone = {word: log(count / total) for word, count in alone.items()}
        self._never_alone = log(0.2 / total)
        free = "".join(word for word, count in alone.items() if count > total * _FREE)
        leftover = f"\n[{HAN}](?=\n)(?<![ {free}])"
        self._leftovers = re.compile(f"{leftover}(?:{leftover})+")

        rare = [word for word, count in counts.items() if count <= _RARE and len(word) > 1]
        lengths = Counter(map(len, rare))
        self._new = [log((lengths[n] + 0.1) * _NEW_WORD_ODDS / total) for n in range(_LONGEST_NEW_WORD + 1)]
        self._first = _log_shares(Counter(word[0] for word in rare))
        self._inner = _log_shares(Counter(character for word in rare for character in word[1:-1]))
        self._last = _log_shares(Counter(word[-1] for word in rare))

    def cut(self, text: str) -> list[str]:
        """Every piece of a folded text, punctuation and spaces too."""
        spelt = shape(text).replace("\n", " ")
        lines = "\n".join(["", *self.jieba.cut(spelt, False), ""])
        lines = self._leftovers.sub(self._join_new_words, _FALSE_CUT.sub("", lines))
        pieces, end = lines.split("\n")[1:-1], 0
        if spelt == text:
            return pieces
        return [text[end : (end := end + size)] for size in map(len, pieces)]

    def _join_new_words(self, match: re.Match[str]) -> str:
        run = match[0][1::2]
        # best[n]: the score of the likeliest reading of run[:n], and where its last word starts.
        best = [(0.0, 0)]
        for end, character in enumerate(run, 1):
            choice = (best[-1][0] + self._alone.get(character, self._never_alone), end - 1)
            spelling = self._last.get(character, _UNSEEN)
            for start in range(end - 2, max(end - _LONGEST_NEW_WORD, 0) - 1, -1):
                word = self._new[end - start] + self._first.get(run[start], _UNSEEN) + spelling
                choice = max(choice, (best[start][0] + word, start))
                spelling += self._inner.get(run[start], _UNSEEN)
            best.append(choice)
        found, end = [], len(run)
        while end:
            found.append("\n" + run[best[end][1] : end])
            end = best[end][1]
        return "".join(reversed(found))


def _log_shares(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {character: log(count / total) for character, count in counts.items()}
