"""A layout as arrays, with the sums over boxes that features are made of."""

from math import sqrt

import numpy as np

from crawler.extraction.body.blocks import Block, Box, Layout
from crawler.extraction.body.cues import CUE, CUES, read_name
from crawler.extraction.body.rows import Array, Views

ABSENT = 255
LEVELS = 4
_HIDDEN, _CUES, _LEVELS = 1 << CUE["hidden"], len(CUES), LEVELS  # C numbers when compiled


class Outline:
    """The tree of boxes. Arrays named in the plural run over boxes, the others over blocks.

    `bits` are a box's cues, and `cues` those of all boxes.
    Boxes that are reached through like tags and classes share their number in `paths`.
    `levels` has a row for each of the nearest boxes that hold more than the block, or than the level below.
    """

    def __init__(self, layout: Layout) -> None:
        self.boxes, self.blocks = len(layout.boxes), len(layout.blocks)
        self._views = Views()
        self._read_boxes(layout.boxes, layout.ends)
        self._read_blocks(layout.blocks)

    def _read_boxes(self, boxes: list[Box], ends: list[int]) -> None:
        table = list(np.zeros((9, self.boxes), np.int64))
        self.parents, self.starts, self.ends, self.counts = table[:4]
        self.bits, self.tags, self.depths, self.paths = table[4:8]
        views = self._views
        self._parents, self._starts = views.integers(self.parents), views.integers(self.starts)
        self._ends, counts = views.integers(self.ends), views.integers(self.counts)
        bits, tags, depths = views.integers(self.bits), views.integers(self.tags), views.integers(self.depths)
        paths, looks = views.integers(self.paths), views.integers(table[8])
        numbers = {0: 0}
        self.cues = 0
        for at in range(self.boxes):
            box = boxes[at]
            self._starts[at], self._ends[at] = box.start, ends[at]
            counts[at] = self._ends[at] - box.start
            name = read_name(box.tag, box.name)
            bits[at], look, tags[at] = name
            bits[at] |= _HIDDEN if box.hidden else 0
            self.cues |= bits[at]
            if at:
                self._parents[at], depths[at] = box.parent, depths[box.parent] + 1
                looks[at] = looks[box.parent] + look
                paths[at] = numbers.setdefault(looks[at], len(numbers))

    def _read_blocks(self, blocks: list[Block]) -> None:
        self.box, self.path = np.empty(self.blocks, np.int64), np.empty(self.blocks, np.int64)
        self.place, self.levels = np.arange(self.blocks), np.empty((LEVELS, self.blocks), np.int64)
        views, count = self._views, self.blocks
        self._box, path, levels = (
            views.integers(self.box),
            views.integers(self.path),
            views.integers(self.levels),
        )
        counts, paths = views.integers(self.counts), views.integers(self.paths)
        # Wrappers around the same blocks count as one level.
        wider = views.integers(np.zeros(self.boxes, np.int64))
        for box in range(1, self.boxes):
            parent = self._parents[box]
            wider[box] = parent if counts[parent] > counts[box] else wider[parent]
        for at in range(count):
            block = blocks[at]
            self._box[at], path[at] = block.box, paths[block.box]
            levels[at] = block.box if counts[block.box] > 1 else wider[block.box]
            for level in range(1, _LEVELS):
                levels[level * count + at] = wider[levels[(level - 1) * count + at]]

    def inside(self, marked: Array) -> Array:
        """For each box, whether it or a box around it is marked."""
        found = marked.copy()
        marks = Views().flags(found)
        for box in range(1, self.boxes):
            marks[box] |= marks[self._parents[box]]
        return found

    def highest(self, values: Array) -> Array:
        """For each box, the highest value of it and the boxes around it."""
        found = values.astype(float)
        self.handed_down(Views().floats(found))
        return found

    def handed_down(self, values: Array) -> Array:
        """`highest` in place, for a view."""
        for box in range(1, self.boxes):
            values[box] = max(values[box], values[self._parents[box]])
        return values

    def totals(self, values: Array) -> Array:
        """For each box, the sum of its blocks' values."""
        views, found = Views(), np.empty(self.boxes)
        sums, cells = views.running(views.floats(values), self.blocks), views.floats(found)
        for box in range(self.boxes):
            cells[box] = sums[self._ends[box]] - sums[self._starts[box]]
        return found

    def holding(self, block: int) -> Array:
        return (self.starts <= block) & (block < self.ends)

    def around(self, first: int, last: int) -> int:
        """The innermost box that holds both blocks."""
        return self.boxes_around(first, last)[-1]

    def boxes_around(self, first: int, last: int) -> list[int]:
        """The boxes that hold both blocks, outermost first."""
        box = self.box.item(first)
        found = []
        while box:
            if last < self._ends[box]:
                found.append(box)
            box = self._parents[box]
        return [0, *found[::-1]]

    def blocks_of(self, box: int) -> Array:
        return (self.starts[box] <= self.place) & (self.place < self.ends[box])

    def cue_reach(self, bits: Array, sizes: Array) -> Array:
        """For each cue and block, the share (0 to 200) of the page in the smallest box that has the cue.

        A class "sidebar" on a tenth of the page means what it says; around the whole page it does not.
        """
        views, found = Views(), np.full((self.boxes, _CUES), ABSENT, np.uint8)
        of_boxes = views.flags(found)
        for box in range(self.boxes):
            cell, above, cues = box * _CUES, self._parents[box] * _CUES, bits[box]
            views.copy(of_boxes, above, cell, _CUES)
            # A box is no larger than its parent, so its own cues replace those handed down.
            own = int(sqrt(sizes[box] / sizes[0]) * 200) if cues else 0
            while cues:
                if cues & 1:
                    of_boxes[cell] = own
                cell += 1
                cues >>= 1
        return found.take(self.box, axis=0).T.copy()

    def by_path(self, values: Array) -> Array:
        """For each block, the sum over the blocks on its path."""
        return np.bincount(self.path, values)[self.path]
