"""Boosted trees, evaluated for all blocks at once with numpy alone."""

from typing import NamedTuple

import numpy as np

from crawler.extraction.body.outline import Array

LEAVES = 16
_COLUMNS = 256  # blocks at a time, so that the work stays in the processor's cache


def _first_open_leaf() -> Array:
    table = np.zeros(1 << LEAVES, np.uint8)
    for leaf in range(1, LEAVES):
        table[(1 << leaf) - 1 :: 1 << leaf] = leaf
    return table


_FIRST_OPEN_LEAF = _first_open_leaf()


class Forest(NamedTuple):
    """Every split is tried, and one that goes right rules out the leaves on its left.

    The leftmost leaf that remains is the one that a descent would have reached (the QuickScorer method).
    """

    features: Array  # for each distinct test
    thresholds: Array  # tests x 1
    tests: Array  # splits x trees
    ruled_out: Array  # splits x trees x 1, a bit for each leaf
    values: Array  # outputs x trees of each output x LEAVES

    def log_odds(self, rows: Array) -> Array:
        """A row for each output, a column for each column of `rows`."""
        offsets = np.arange(0, self.values.size, LEAVES)[:, None]
        sums = []
        for start in range(0, rows.shape[1], _COLUMNS):
            right = rows[:, start : start + _COLUMNS].take(self.features, axis=0) > self.thresholds
            ruled_out = right.astype(np.uint16).take(self.tests, axis=0)
            ruled_out *= self.ruled_out
            closed = np.bitwise_or.reduce(ruled_out, axis=0)
            values = self.values.take(_FIRST_OPEN_LEAF.take(closed) + offsets)
            sums.append(values.reshape(*self.values.shape[:2], -1).sum(axis=1))
        return np.concatenate(sums, axis=1, dtype=np.float64)

    def probabilities(self, rows: Array) -> Array:
        return probability(self.log_odds(rows))


def probability(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
