"""What a tagged corpus teaches: its words, their tags, and which tag follows which."""

import gzip
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from crawler.errors import BadInputError
from crawler.text.folding import fold_aligned

FORMAT = 1
EDGE = ""  # the tag before a sentence and after it

Sentence = Sequence[tuple[str, str]]


def shape(text: str) -> str:
    """A folded text as a lexicon spells it. All digits are one, so that 1998年 teaches 2024年."""
    for digit in "123456789":
        text = text.replace(digit, "0")
    return text


@dataclass(frozen=True, slots=True)
class Lexicon:
    words: dict[str, dict[str, int]]  # word -> tag -> count
    transitions: dict[str, dict[str, int]]  # tag -> next tag -> count
    contexts: dict[str, dict[str, int]]  # word of several tags -> "previous-tag tag" -> count

    @classmethod
    def train(cls, sentences: Iterable[Sentence]) -> "Lexicon":
        """Learn from sentences of (word, tag) pairs."""
        seen: Counter[tuple[tuple[str, str], str]] = Counter()
        steps: Counter[tuple[str, str]] = Counter()
        for sentence in sentences:
            tags = [EDGE, *(tag for _, tag in sentence), EDGE]
            seen.update(zip(sentence, tags, strict=False))
            steps.update(pairwise(tags))
        if not seen:
            raise BadInputError("the corpus has no words")
        words: defaultdict[str, Counter[str]] = defaultdict(Counter)
        contexts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for ((written, tag), before), count in seen.items():
            word = shape(fold_aligned(written))
            words[word][tag] += count
            contexts[word][f"{before} {tag}"] += count
        transitions: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for (tag, following), count in steps.items():
            transitions[tag][following] = count
        return cls(
            {word: dict(tags) for word, tags in words.items()},
            dict(transitions),
            {word: dict(contexts[word]) for word, tags in words.items() if len(tags) > 1},
        )

    def to_bytes(self) -> bytes:
        content = {
            "format": FORMAT,
            "words": self.words,
            "transitions": self.transitions,
            "contexts": self.contexts,
        }
        return gzip.compress(json.dumps(content, sort_keys=True).encode(), mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Lexicon":
        try:
            content = json.loads(gzip.decompress(data))
            if content["format"] > FORMAT:
                raise BadInputError("the lexicon was trained by a later release: upgrade, or train it again")
            return cls(content["words"], content["transitions"], content["contexts"])
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
            raise BadInputError("not a lexicon: make one with `crawler text train`") from None
