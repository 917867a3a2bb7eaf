# cython: boundscheck=False, wraparound=False
"""The twin of letters.py."""

import numpy as np

from crawler.extraction.body import characters

cdef const unsigned char[::1] kinds = characters.KINDS
cdef const double[::1] weights = characters.WEIGHTS
cdef int DIGIT = characters.DIGIT, REPEAT = characters.REPEAT, GRAM_BITS = characters.GRAM_BITS


cdef class Letters:
    cdef readonly object lengths, counts, sampled, size, opening, closing
    cdef object _grams

    def __init__(self, texts):
        cdef Py_ssize_t count = len(texts), sample = characters.sample_length(count), block, at, length, end = 0
        cdef str text
        cdef unsigned int code
        cdef int kind, before
        self.lengths, self.sampled = np.empty(count, np.int64), np.empty(count, np.int64)
        self.opening, self.closing = np.empty(count, np.uint8), np.empty(count, np.uint8)
        self.counts, self.size = np.zeros((count, len(weights)), np.int64), np.zeros(count)
        grams = np.empty(sum([min(len(text), sample) for text in texts]) + 3, np.uint32)
        cdef long long[::1] lengths = self.lengths, sampled = self.sampled
        cdef unsigned char[::1] opening = self.opening, closing = self.closing
        cdef long long[:, ::1] counts = self.counts
        cdef double[::1] size = self.size
        cdef unsigned int[::1] codes = grams
        for block, text in enumerate(texts):
            if not text:
                raise ValueError("a block has no text")
            lengths[block], length, before = len(text), min(len(text), sample), -1
            for at in range(length):
                code = text[at]
                kind = _kind(code)
                if kind == DIGIT and before == DIGIT:
                    counts[block, REPEAT] += 1
                else:
                    counts[block, kind] += 1
                    codes[end] = 48 if kind == DIGIT else code
                    end += 1
                before = kind
            sampled[block] = length - counts[block, REPEAT]
            for kind in range(len(weights)):
                size[block] += counts[block, kind] * weights[kind]
            size[block] *= len(text) / <double>length
            opening[block], closing[block] = _kind(text[0]), _kind(text[len(text) - 1])
        _make_grams(codes, end)
        self._grams = grams

    def overlap(self, str text not None):
        shares = np.zeros(len(self.size))
        if not text:
            return shares
        cdef unsigned int[::1] grams = self._grams, others = np.empty(len(text) + 3, np.uint32)
        cdef unsigned char[::1] table = bytearray(1 << GRAM_BITS)
        cdef long long[::1] sampled = self.sampled
        cdef double[::1] share = shares
        cdef Py_ssize_t at, block, found, start = 0
        for at in range(len(text)):
            others[at] = text[at]
        _make_grams(others, len(text))
        for at in range(len(text)):
            table[others[at]] = 1
        for block in range(len(sampled)):
            found = 0
            for at in range(start, start + sampled[block]):
                found += table[grams[at]]
            share[block] = found / <double>sampled[block]
            start += sampled[block]
        return shares


cdef inline int _kind(Py_UCS4 character) noexcept:
    return kinds[min(<unsigned int>character, 0xFFFF)]


cdef void _make_grams(unsigned int[::1] codes, Py_ssize_t count) noexcept:
    """Puts hashes in place of the codes, which have room for three more."""
    cdef Py_ssize_t at
    cdef unsigned int gram
    for at in range(count):
        codes[at] |= 32 * (codes[at] < 128)
    codes[count] = codes[count + 1] = codes[count + 2] = 0
    for at in range(count):
        gram = codes[at] * 40503U + codes[at + 1]
        if codes[at] < 0x3000:
            gram += (codes[at + 2] * 40503U + codes[at + 3]) * 2246822519U
        codes[at] = gram * 2654435761U >> (32 - GRAM_BITS)
