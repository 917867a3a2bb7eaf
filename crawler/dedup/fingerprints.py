"""A text's fingerprint: a sample of its shingles, small enough to store, from which reprints can be told."""

import struct
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Self

FORMAT = 1
PROBES = 32
SAMPLES = 256

_HEAD = struct.Struct("<BBHIf")
_LEAST_SHARED = 8
_OF_THE_SHORTER, _OF_THE_LONGER = 0.45, 0.12
_PER_CHANCE = 0.525
_OWN_SHINGLES, _OWN_SHARE = 12, 0.08


@dataclass(frozen=True)
class Fingerprint:
    size: int
    """How many shingles occur once in the text. Only those are sampled."""
    repetition: float
    """The share of the others, which estimates what a different text from the same source shares by chance."""
    probes: tuple[int, ...]
    """The least 64-bit hashes, rising. A text is indexed under a few of them, and looked up by all."""
    samples: tuple[int, ...]
    """The least hashes' upper 32 bits, in the order of the text."""

    def pack(self) -> bytes:
        counts = len(self.probes), len(self.samples)
        head = _HEAD.pack(FORMAT, *counts, self.size, self.repetition)
        return head + struct.pack("<{}Q{}I".format(*counts), *self.probes, *self.samples)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        _, probes, samples, size, repetition = _HEAD.unpack_from(data)
        hashes = struct.unpack_from(f"<{probes}Q{samples}I", data, _HEAD.size)
        return cls(size, repetition, hashes[:probes], hashes[probes:])

    @cached_property
    def sampled(self) -> frozenset[int]:
        return frozenset(self.samples)

    @cached_property
    def rising(self) -> list[int]:
        return sorted(self.samples)

    @property
    def ceiling(self) -> int:
        """Every hash up to this one is among the samples."""
        return self.rising[-1] if self.size > len(self.samples) else 2**32


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    """The share of the shorter text that is in the longer, or 0 if neither is a reprint of the other."""
    shared = one.sampled & other.sampled
    if len(shared) < _LEAST_SHARED:
        return 0.0
    ceiling = min(one.ceiling, other.ceiling)
    shorter, longer = sorted(bisect_right(text.rising, ceiling) for text in (one, other))
    chance = max(one.repetition, other.repetition)
    if len(shared) < max(shorter * (_OF_THE_SHORTER + _PER_CHANCE * chance), longer * _OF_THE_LONGER):
        return 0.0
    marks = [bytes([value in shared for value in text.samples if value <= ceiling]) for text in (one, other)]
    return 0.0 if _layouts(marks[0], one.size) & _layouts(marks[1], other.size) else len(shared) / shorter


def _layouts(marks: bytes, size: int) -> set[str]:
    """The ways in which the shared part may be a template around a passage of the text's own.

    Two pages of one template have such a layout in common. Reprints share their middle, and differ at the edges.
    """
    *earlier, last = map(len, marks.split(b"\1"))
    least = max(_OWN_SHINGLES * len(marks) / size, _OWN_SHARE * len(marks), 5)
    layouts = set()
    if max(earlier) >= least and max(earlier) > 2 * last:
        layouts.add("above a footer")
    if last >= 2 * least and earlier[0] < least / 2:
        layouts.add("below a header")
    return layouts
