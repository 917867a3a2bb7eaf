"""Runs a forest over many columns at once, by the QuickScorer method.

Every split is tried, and one that goes right rules out the leaves on its left. The leftmost leaf that remains is the
one that a descent would have reached.
"""

from typing import TYPE_CHECKING

import numpy as np

from crawler.extraction.body.rows import Array

if TYPE_CHECKING:
    from crawler.extraction.body.forest import Forest

_COLUMNS = 256  # at a time, so that the work stays in the processor's cache


def log_odds(forest: "Forest", rows: Array, first_open_leaf: Array) -> Array:
    offsets = np.arange(0, forest.values.size, forest.values.shape[2])[:, None]
    sums = []
    for start in range(0, rows.shape[1], _COLUMNS):
        right = rows[:, start : start + _COLUMNS].take(forest.features, axis=0) > forest.thresholds
        ruled_out = right.astype(np.uint16).take(forest.tests, axis=0)
        ruled_out *= forest.ruled_out
        closed = np.bitwise_or.reduce(ruled_out, axis=0)
        values = forest.values.take(first_open_leaf.take(closed) + offsets)
        sums.append(values.reshape(*forest.values.shape[:2], -1).sum(axis=1))
    return np.concatenate(sums, axis=1, dtype=np.float64)
