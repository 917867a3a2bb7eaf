"""How two texts differ, sentence by sentence: a Chinese paragraph is one line with no spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rapidfuzz.distance import Levenshtein

from crawler.text.scripts import HAN, UNSPACED

_SENTENCE_END = re.compile(r"\n|(?<=[.!?])[ \t]+|(?<=[。！？；])(?![。！？”’」』）])|(?<=[。！？][”’」』）])")
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[^\W{HAN}{UNSPACED}]+|\s+|.")
_MOST_TOKENS = 20_000


def differences(old: str, new: str) -> list[dict[str, Any]]:
    """One item for each place that differs.

    `before` and `after` are the unchanged sentences around it. `removed` and `added` are lists of
    [text, whether it differs], with a line break between sentences.
    """
    one, other = _sentences(old), _sentences(new)
    return [
        {
            "before": one[gone.start - 1] if gone.start else None,
            **_marked("\n".join(one[gone]), "\n".join(other[come])),
            "after": one[gone.stop] if gone.stop < len(one) else None,
        }
        for differs, gone, come in _stretches(one, other)
        if differs
    ]


def _sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := " ".join(part.split()))]


def _stretches(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[bool, slice, slice]]:
    for differs, group in groupby(Levenshtein.opcodes(one, other), lambda step: step.tag != "equal"):
        steps = list(group)
        first, last = steps[0], steps[-1]
        yield differs, slice(first.src_start, last.src_end), slice(first.dest_start, last.dest_end)


def _marked(old: str, new: str) -> dict[str, list[list[Any]]]:
    one, other = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(one), len(other)) > _MOST_TOKENS:
        one, other = [old], [new]
    stretches = list(_stretches(one, other))
    return {
        "removed": [[text, differs] for differs, part, _ in stretches if (text := "".join(one[part]))],
        "added": [[text, differs] for differs, _, part in stretches if (text := "".join(other[part]))],
    }
