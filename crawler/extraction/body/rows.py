"""Features worked out one number at a time. On a page's few blocks, a compiled loop is quicker than a call to numpy."""

from typing import Any, TypeAlias

import numpy as np

# A numpy array. Arithmetic on arrays of mixed types is Any to the type checker in any case.
Array: TypeAlias = Any


def where(marks: Array) -> list[int]:
    places: list[int] = marks.nonzero()[0].tolist()
    return places


class Views:
    """Gives an array's cells in one row: plain numbers here, and a C pointer in the twin.

    The pointer is good while this object lives. It has no length, takes no negative index, and checks no bounds.
    """

    def floats(self, array: Array) -> Array:
        return array.reshape(-1).data

    integers = flags = floats

    def zeros(self, count: int) -> Array:
        """Floats to work in."""
        return np.zeros(count).data

    def copy(self, flags: Array, source: int, target: int, count: int) -> None:
        flags[target : target + count] = flags[source : source + count]

    def count_below(self, flags: Array, start: int, count: int, limit: int) -> int:
        return int(np.count_nonzero(np.asarray(flags[start : start + count]) < limit))

    def running(self, values: Array, count: int) -> Array:
        """Sums of the first 0, 1, 2... of these floats."""
        return np.append(0.0, np.asarray(values[:count]).cumsum()).data


class Rows(Views):
    """A matrix with a row for each feature. Each loop over all the blocks adds some rows."""

    def __init__(self, blocks: int, most: int) -> None:
        self._values: Array = np.empty((most, blocks), np.float32)
        self._cells = self.floats(self._values)
        self._blocks, self._first, self._next = blocks, 0, blocks - 1

    def begin(self, block: int) -> None:
        """What is put from now on are this block's features."""
        if not block:
            self._first = self._next - (self._blocks - 1)
        self._next = self._first + block

    def put(self, value: float) -> None:
        self._cells[self._next] = value
        self._next += self._blocks

    def put_distance(self, block: int, start: int, end: int) -> None:
        """How many blocks lie between a block and a range: negative before it, 0 inside it."""
        self.put(min(block - start, 0) + max(block - (end - 1), 0))

    def extend(self, table: Array) -> None:
        """Adds whole rows."""
        first = self._next // self._blocks
        self._values[first : first + len(table)] = table
        self._next += len(table) * self._blocks

    def fill(self, values: list[float]) -> None:
        """Adds a row for each value, the same for every block."""
        self.extend(np.array(values)[:, None])

    def matrix(self) -> Array:
        return self._values[: self._next // self._blocks]
