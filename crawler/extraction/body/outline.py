"""A layout as arrays, with the sums over boxes that features are made of."""

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, CUES, read_name
from crawler.extraction.body.rows import Array

ABSENT = 255
LEVELS = 4
_HIDDEN = 1 << CUE["hidden"]


class Outline:
    """The tree of boxes. Arrays named in the plural run over boxes, the others over blocks.

    `bits` are a box's cues, and `cues` those of all boxes.
    Boxes that are reached through like tags and classes share their number in `paths`.
    `levels` has a row for each of the nearest boxes that hold more than the block, or than the level below.
    """

    def __init__(self, layout: Layout) -> None:
        self.parents, self.starts, self.bits, self.tags, self.depths, self.paths = _read_boxes(layout.boxes)
        self.ends = np.array(layout.ends, np.int64)
        self.cues = int(np.bitwise_or.reduce(self.bits))
        self.counts = self.ends - self.starts
        self.box = np.array([block.box for block in layout.blocks], np.int64)
        self.place = np.arange(len(self.box))
        self.path = self.paths[self.box]
        self.levels = _levels(self.parents.data, self.counts.data, self.box.data)

    def inside(self, marked: Array) -> Array:
        """For each box, whether it or a box around it is marked."""
        found = marked.copy()
        _hand_down(found.data, self.parents.data)
        return found

    def highest(self, values: Array) -> Array:
        """For each box, the highest value of it and the boxes around it."""
        found = values.astype(float)
        _hand_down_highest(found.data, self.parents.data)
        return found

    def totals(self, values: Array) -> Array:
        """For each box, the sum of its blocks' values."""
        sums = running(values)
        return sums[self.ends] - sums[self.starts]

    def holding(self, block: int) -> Array:
        return (self.starts <= block) & (block < self.ends)

    def around(self, first: int, last: int) -> int:
        """The innermost box that holds both blocks."""
        return self.boxes_around(first, last)[-1]

    def boxes_around(self, first: int, last: int) -> list[int]:
        """The boxes that hold both blocks, outermost first."""
        parents, ends, box = self.parents.data, self.ends.data, self.box.item(first)
        found = []
        while box:
            if last < ends[box]:
                found.append(box)
            box = parents[box]
        return [0, *reversed(found)]

    def blocks_of(self, box: int) -> Array:
        return (self.starts[box] <= self.place) & (self.place < self.ends[box])

    def cue_reach(self, bits: Array, shares: Array) -> Array:
        """For each cue and block, the share (0 to 200) of the page in the smallest box that has the cue.

        A class "sidebar" on a tenth of the page means what it says; around the whole page it does not.
        """
        reach = np.empty((len(bits), len(CUES)), np.uint8)
        reach[0] = ABSENT
        own = (np.sqrt(shares) * 200).astype(np.uint8)
        _hand_down_reach(reach.ravel().data, self.parents.data, bits.data, own.data)
        return reach.take(self.box, axis=0).T

    def by_path(self, values: Array) -> Array:
        """For each block, the sum over the blocks on its path."""
        return np.bincount(self.path, values)[self.path]


def running(values: Array) -> Array:
    """Sums of the first 0, 1, 2... values."""
    sums: Array = np.zeros(len(values) + 1)
    terms, cells = values.data, sums.data
    for at in range(len(terms)):
        cells[at + 1] = cells[at] + terms[at]
    return sums


def _read_boxes(boxes: Array) -> Array:
    table: Array = np.zeros((6, len(boxes)), np.int64)
    parents, starts, bits, tags, depths, paths = [row.data for row in table]
    looks, numbers = [0], {0: 0}
    for box in range(len(boxes)):
        _, tag, name, parent, hidden, starts[box] = boxes[box]
        bits[box], look, tags[box] = read_name(tag, name)
        if hidden:
            bits[box] |= _HIDDEN
        if box:
            parents[box], depths[box] = parent, depths[parent] + 1
            looks.append(looks[parent] + look)
            paths[box] = numbers.setdefault(looks[box], len(numbers))
    return table


def _levels(parents: Array, counts: Array, box_of: Array) -> Array:
    # Wrappers around the same blocks count as one level.
    wider: Array = np.zeros(len(parents), np.int64).data
    for box in range(1, len(parents)):
        parent = parents[box]
        wider[box] = parent if counts[parent] > counts[box] else wider[parent]
    table: Array = np.empty((LEVELS, len(box_of)), np.int64)
    levels = table.data
    for block in range(len(box_of)):
        box = box_of[block]
        levels[0, block] = box if counts[box] > 1 else wider[box]
        for level in range(1, len(levels)):
            levels[level, block] = wider[levels[level - 1, block]]
    return table


def _hand_down(marks: Array, parents: Array) -> None:
    for box in range(1, len(parents)):
        marks[box] |= marks[parents[box]]


def _hand_down_highest(values: Array, parents: Array) -> None:
    for box in range(1, len(parents)):
        values[box] = max(values[box], values[parents[box]])


def _hand_down_reach(reach: Array, parents: Array, bits: Array, own: Array) -> None:
    """A box is no larger than its parent, so its own cues replace those handed down."""
    width = len(reach) // len(parents)
    for box in range(len(parents)):
        cell, above, cues = box * width, parents[box] * width, bits[box]
        reach[cell : cell + width] = reach[above : above + width]
        while cues:
            if cues & 1:
                reach[cell] = own[box]
            cell += 1
            cues >>= 1
