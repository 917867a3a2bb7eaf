"""The twin of scoring.py."""

from libc.string cimport memcpy, memset

from crawler.extraction.body.rows cimport Flags, Floats, Integers, Views

import numpy as np

cdef extern from *:
    """
    /* The loader picks the widest instructions that the processor has. */
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    __attribute__((target_clones("avx512f", "avx2", "default"), optimize("O3")))
    #endif
    static void rule_out(unsigned int *closed, const float *cells, const long long *features,
                         const float *thresholds, const long long *tests, const unsigned short *ruled_out,
                         Py_ssize_t splits, Py_ssize_t trees) {
        unsigned int found[32] = {0};
        for (Py_ssize_t split = 0; split < splits * trees; split += trees) {
            const float *row = cells + features[tests[split]] * 32, threshold = thresholds[tests[split]];
            const unsigned int leaves = ruled_out[split];
            for (int at = 0; at < 32; at++) found[at] |= leaves & -(unsigned int)(row[at] > threshold);
        }
        for (int at = 0; at < 32; at++) closed[at] = found[at];
    }
    """
    void rule_out(
        unsigned int *closed, float *cells, Integers features, float *thresholds,
        Integers tests, unsigned short *ruled_out, Py_ssize_t splits, Py_ssize_t trees,
    ) noexcept

cdef enum:
    COLUMNS = 32  # that `rule_out` takes at a time, without a branch


def log_odds(forest, rows, first_open_leaf):
    cdef Py_ssize_t height, columns, outputs, trees, leaves, splits = len(forest.tests)
    cdef Py_ssize_t start, width, output, tree, row, at, test
    height, columns = rows.shape
    outputs, trees, leaves = forest.values.shape
    views, sums = Views(), np.empty((outputs, columns))
    cdef float *cells = <float *>views._cells_of(np.ascontiguousarray(rows, np.float32), sizeof(float))
    cdef float *thresholds = <float *>views._cells_of(forest.thresholds, sizeof(float))
    cdef float *values = <float *>views._cells_of(forest.values, sizeof(float))
    cdef unsigned short *ruled_out = <unsigned short *>views._cells_of(forest.ruled_out, sizeof(short))
    cdef Integers features = views.integers(forest.features), tests = views.integers(forest.tests)
    cdef Flags first_open = views.flags(first_open_leaf)
    cdef Floats result = views.floats(sums)
    cdef float *part = <float *>views.zeros(height * COLUMNS // 2)
    cdef unsigned int closed[COLUMNS]
    cdef float total[COLUMNS]
    for test in range(len(forest.features)):
        if not 0 <= features[test] < height:
            raise IndexError("the forest was fitted on other features")
    for start in range(0, columns, COLUMNS):
        # These columns are copied to where they lie close together, and fit the processor's first cache.
        width = min(COLUMNS, columns - start)
        for row in range(height):
            memcpy(part + row * COLUMNS, cells + row * columns + start, width * sizeof(float))
        for output in range(outputs):
            memset(total, 0, sizeof(total))
            for tree in range(output * trees, (output + 1) * trees):
                rule_out(closed, part, features, thresholds, tests + tree, ruled_out + tree, splits, outputs * trees)
                for at in range(width):
                    total[at] += values[tree * leaves + first_open[closed[at]]]
            for at in range(width):
                result[output * columns + start + at] = total[at]
    return sums
