"""A layout as arrays, with the sums over boxes and neighbours that features are made of."""

from typing import Any, TypeAlias

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, CUES, read_name

# A numpy array. Arithmetic on arrays of mixed types is Any to the type checker in any case.
Array: TypeAlias = Any
ABSENT = 255
LEVELS = 4


class Outline:
    """The tree of boxes. Arrays named in the plural run over boxes, the others over blocks."""

    def __init__(self, layout: Layout) -> None:
        _, tags, names, parents, hidden, starts = zip(*layout.boxes, strict=True)
        self.parents, self.starts, self.ends = np.array((parents, starts, layout.ends))
        self.counts = self.ends - self.starts
        self.box = np.array([block.box for block in layout.blocks])
        self.place = np.arange(len(self.box))
        self.bits, looks, self.tags = np.array(list(map(read_name, tags, names)), np.int64).T
        self.bits |= np.array(hidden, np.int64) << CUE["hidden"]

        # Each step doubles the distance, so a value is handed down the whole tree in log(depth) steps.
        self._steps = [self.parents]
        while self._steps[-1].any():
            self._steps.append(self._steps[-1][self._steps[-1]])
        self.depths = self.inherit(np.ones_like(looks), np.add)
        self.paths = np.unique(self.inherit(looks, np.add), return_inverse=True)[1]
        self.path = self.paths[self.box]

        # Wrappers around the same blocks count as one level.
        numbers = np.arange(len(self.parents))
        outermost = self.inherit(numbers * (self.counts[self.parents] > self.counts), np.maximum)
        wider = self.parents[outermost]
        level = np.where(self.counts[self.box] > 1, self.box, wider[self.box])
        levels = [level]
        while len(levels) < LEVELS:
            levels.append(wider[levels[-1]])
        self.levels = np.array(levels)

    def inherit(self, values: Array, combine: np.ufunc) -> Array:
        """For each box, its value combined with those of all its ancestors but box 0."""
        values = values.copy()
        if combine is np.add:
            values[0] = 0
        for step in self._steps[:-1]:
            combine(values, values.take(step, axis=0), out=values)
        return values

    def totals(self, values: Array) -> Array:
        """For each box, the sum of its blocks' values. `values` may hold several rows."""
        sums = running(values)
        return sums.take(self.ends, axis=-1) - sums.take(self.starts, axis=-1)

    def holding(self, block: int) -> Array:
        return (self.starts <= block) & (block < self.ends)

    def around(self, first: int, last: int) -> int:
        """The innermost box that holds both blocks."""
        return int(np.flatnonzero((self.starts <= first) & (last < self.ends))[-1])

    def blocks_of(self, box: int) -> Array:
        return (self.starts[box] <= self.place) & (self.place < self.ends[box])

    def cue_reach(self, bits: Array, shares: Array) -> Array:
        """For each cue and block, the share (0 to 200) of the page in the smallest box that has the cue.

        A class "sidebar" on a tenth of the page means what it says; around the whole page it does not.
        """
        reach = (np.sqrt(shares) * 200).astype(np.uint8)
        absent = unpack(~bits) * np.uint8(ABSENT)
        return self.inherit(absent | reach[:, None], np.minimum)[self.box].T[: len(CUES)]

    def by_path(self, values: Array) -> Array:
        """For each block, the sum over the blocks that are reached through like tags and classes."""
        return np.bincount(self.path, values)[self.path]


def unpack(bits: Array) -> Array:
    return np.unpackbits(bits.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, 64)


def running(values: Array) -> Array:
    """Sums of the first 0, 1, 2... values of each row."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def shifted(rows: Array, distance: int) -> Array:
    """Each block gets the values of the block `distance` after it, or -1."""
    moved = np.full(rows.shape, -1, np.float32)
    if distance > 0:
        moved[..., :-distance] = rows[..., distance:]
    else:
        moved[..., -distance:] = rows[..., :distance]
    return moved


def windows(sums: Array, width: int) -> tuple[Array, Array]:
    """From `running` sums, those of the `width` blocks before each block and after it."""
    place = np.arange(sums.shape[-1] - 1)
    before = sums[..., :-1] - sums.take(place - width, axis=-1, mode="clip")
    return before, sums.take(place + (width + 1), axis=-1, mode="clip") - sums[..., 1:]
