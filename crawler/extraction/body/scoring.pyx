# cython: boundscheck=False, wraparound=False
"""The twin of scoring.py."""

import numpy as np

cdef enum:
    COLUMNS = 128


def log_odds(forest, rows, const unsigned char[::1] first_open_leaf):
    cdef const float[:, ::1] cells = np.ascontiguousarray(rows, np.float32), thresholds = forest.thresholds
    cdef const long long[::1] features = forest.features
    cdef const long long[:, ::1] tests = forest.tests
    cdef const unsigned short[:, :, ::1] ruled_out = forest.ruled_out
    cdef const float[:, :, ::1] values = forest.values
    sums = np.zeros((values.shape[0], cells.shape[1]), np.float32)
    cdef float[:, ::1] total = sums
    cdef unsigned int closed[COLUMNS]
    cdef unsigned int leaves
    cdef const float *row
    cdef float threshold
    cdef Py_ssize_t start, width, output, tree, number, split, test, at
    for test in range(len(features)):
        if not 0 <= features[test] < cells.shape[0]:
            raise IndexError("the forest was fitted on other features")
    for start in range(0, cells.shape[1], COLUMNS):
        width = min(COLUMNS, cells.shape[1] - start)
        for output in range(values.shape[0]):
            for tree in range(values.shape[1]):
                number = output * values.shape[1] + tree
                for at in range(width):
                    closed[at] = 0
                for split in range(tests.shape[0]):
                    test, leaves = tests[split, number], ruled_out[split, number, 0]
                    row, threshold = &cells[features[test], start], thresholds[test, 0]
                    # Without a branch, so that the compiler does several columns in one instruction.
                    for at in range(width):
                        closed[at] |= leaves & -<unsigned int>(row[at] > threshold)
                for at in range(width):
                    total[output, start + at] += values[output, tree, first_open_leaf[closed[at]]]
    return sums.astype(np.float64)
