"""Features written one number at a time.

The loops that do so read arrays through `.data`: that gives plain numbers, and C ones where the loop is compiled.
"""

from typing import Any, TypeAlias

import numpy as np

# A numpy array. Arithmetic on arrays of mixed types is Any to the type checker in any case.
Array: TypeAlias = Any
_MOST_FEATURES = 64


def where(marks: Array) -> list[int]:
    places: list[int] = marks.nonzero()[0].tolist()
    return places


class Rows:
    """Takes the first block's features, then the second's, and so on."""

    def __init__(self, blocks: int) -> None:
        self._blocks = blocks
        self._values: Array = np.empty(blocks * _MOST_FEATURES, np.float32)
        self._cells: Array = self._values.data
        self._filled = 0

    def put(self, value: float) -> None:
        self._cells[self._filled] = value
        self._filled += 1

    def put_distance(self, block: int, start: int, end: int) -> None:
        """How many blocks lie between a block and a range: negative before it, 0 inside it."""
        self.put(min(block - start, 0) + max(block - (end - 1), 0))

    def matrix(self) -> Array:
        """A row for each feature."""
        return self._values[: self._filled].reshape(self._blocks, -1).T
