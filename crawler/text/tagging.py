"""Parts of speech from a lexicon, by a bigram hidden Markov model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log

from crawler.text.lexicon import EDGE, Lexicon

_RARE = 2  # words seen this seldom stand in for words never seen
_GUESSES = 6


class Tagger:
    def __init__(self, lexicon: Lexicon) -> None:
        self._words = lexicon.words
        self._totals = {tag: sum(after.values()) for tag, after in lexicon.transitions.items()}
        self._transitions = lexicon.transitions
        self._contexts = lexicon.contexts
        self._rare: Counter[str] = Counter()
        self._by_clue: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, tags in lexicon.words.items():
            if sum(tags.values()) <= _RARE:
                self._rare.update(tags)
                for clue in _clues(word):
                    self._by_clue[clue].update(tags)
        self._rare = self._rare or Counter({tag: n for tag, n in self._totals.items() if tag != EDGE})

    def tag(self, words: Sequence[str]) -> list[str]:
        """The likeliest tags of `words`, which are spelt by `lexicon.shape`."""
        scores = {EDGE: 0.0}
        trail = []
        for word in (*words, None):
            counts = {EDGE: 1} if word is None else self._words.get(word) or self._guess(word)
            best = {
                tag: max(
                    (score + self._step(before, tag, word, count), before) for before, score in scores.items()
                )
                for tag, count in counts.items()
            }
            scores = {tag: score for tag, (score, _) in best.items()}
            trail.append({tag: before for tag, (_, before) in best.items()})
        tags = [EDGE]
        for step in reversed(trail[1:]):
            tags.append(step[tags[-1]])
        return tags[:0:-1]

    def _step(self, before: str, tag: str, word: str | None, count: float) -> float:
        """log P(tag, word | before): what the model expects, plus how often the corpus had just that."""
        expected = (self._transitions[before].get(tag, 0) + 0.1) * count / self._totals[tag]
        seen = self._contexts.get(word or "", {}).get(f"{before} {tag}", 0)
        return log((expected + seen) / self._totals[before])

    def _guess(self, word: str) -> dict[str, float]:
        total = self._rare.total()
        weights = {tag: count / total for tag, count in self._rare.items()}
        for clue in _clues(word):
            if seen := self._by_clue.get(clue):
                for tag, count in self._rare.items():
                    weights[tag] *= seen[tag] * total / count + 2
        return dict(sorted(weights.items(), key=lambda item: -item[1])[:_GUESSES])


def _clues(word: str) -> Iterator[str]:
    yield f"first {word[0]}"
    yield f"last {word[-1]}"
    yield f"length {min(len(word), 5)} {word[0].isalnum()} {word.isascii()}"
