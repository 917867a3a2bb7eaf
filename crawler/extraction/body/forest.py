"""Boosted trees, as the arrays that `scoring` reads."""

from typing import NamedTuple

import numpy as np

from crawler.extraction.body.rows import Array
from crawler.extraction.body.scoring import log_odds

LEAVES = 16


def _first_open_leaf() -> Array:
    table = np.zeros(1 << LEAVES, np.uint8)
    for leaf in range(1, LEAVES):
        table[(1 << leaf) - 1 :: 1 << leaf] = leaf
    return table


_FIRST_OPEN_LEAF = _first_open_leaf()


class Forest(NamedTuple):
    features: Array  # for each distinct test
    thresholds: Array  # tests x 1
    tests: Array  # splits x trees
    ruled_out: Array  # splits x trees x 1, a bit for each leaf
    values: Array  # outputs x trees of each output x LEAVES

    def log_odds(self, rows: Array) -> Array:
        """A row for each output, a column for each column of `rows`."""
        return log_odds(self, rows, _FIRST_OPEN_LEAF)

    def probabilities(self, rows: Array) -> Array:
        return probability(self.log_odds(rows))


def probability(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))
