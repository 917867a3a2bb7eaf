"""The twin of letters.py."""

from crawler.extraction.body.rows cimport Flags, Floats, Integers, Views

import numpy as np

from crawler.extraction.body import characters

cdef Views tables = Views()
cdef Flags kinds = tables.flags(characters.KINDS)
cdef Floats weights = tables.floats(characters.WEIGHTS)
cdef Py_ssize_t KINDS = len(characters.WEIGHTS)
cdef int DIGIT = characters.DIGIT, REPEAT = characters.REPEAT, GRAM_BITS = characters.GRAM_BITS


cdef class Letters:
    cdef readonly object lengths, counts, sampled, size, opening, closing
    cdef Views _views
    cdef unsigned int *_grams

    def __init__(self, list texts):
        cdef Py_ssize_t count = len(texts), sample = characters.sample_length(count), block, at, length, end = 0
        cdef str text
        cdef unsigned int code
        cdef int kind, before
        self.lengths, self.sampled = np.empty(count, np.int64), np.empty(count, np.int64)
        self.opening, self.closing = np.empty(count, np.uint8), np.empty(count, np.uint8)
        self.counts, self.size = np.zeros((count, KINDS), np.int64), np.zeros(count)
        self._views = views = Views()
        cdef Integers lengths = views.integers(self.lengths), sampled = views.integers(self.sampled)
        cdef Flags opening = views.flags(self.opening), closing = views.flags(self.closing)
        cdef Integers counts = views.integers(self.counts)
        cdef Floats size = views.floats(self.size)
        cdef unsigned int *codes = _room(views, sum([min(len(text), sample) for text in texts]))
        for block, text in enumerate(texts):
            if not text:
                raise ValueError("a block has no text")
            lengths[block], length, before = len(text), min(len(text), sample), -1
            for at in range(length):
                code = text[at]
                kind = _kind(code)
                if kind == DIGIT and before == DIGIT:
                    counts[block * KINDS + REPEAT] += 1
                else:
                    counts[block * KINDS + kind] += 1
                    codes[end] = 48 if kind == DIGIT else code
                    end += 1
                before = kind
            sampled[block] = length - counts[block * KINDS + REPEAT]
            for kind in range(KINDS):
                size[block] += counts[block * KINDS + kind] * weights[kind]
            size[block] *= len(text) / <double>length
            opening[block], closing[block] = _kind(text[0]), _kind(text[len(text) - 1])
        _make_grams(codes, end)
        self._grams = codes

    def overlap(self, str text not None):
        shares = np.zeros(len(self.size))
        if not text:
            return shares
        views = Views()
        cdef unsigned int *grams = self._grams
        cdef unsigned int *others = _room(views, len(text))
        cdef Flags table = <Flags>views.zeros((1 << GRAM_BITS) // sizeof(double))
        cdef Integers sampled = views.integers(self.sampled)
        cdef Floats share = views.floats(shares)
        cdef Py_ssize_t at, block, found, start = 0
        for at in range(len(text)):
            others[at] = text[at]
        _make_grams(others, len(text))
        for at in range(len(text)):
            table[others[at]] = 1
        for block in range(len(shares)):
            found = 0
            for at in range(start, start + sampled[block]):
                found += table[grams[at]]
            share[block] = found / <double>sampled[block]
            start += sampled[block]
        return shares


cdef unsigned int *_room(Views views, Py_ssize_t codes) except NULL:
    """For so many codes and three more."""
    return <unsigned int *>views.zeros(codes // 2 + 2)


cdef inline int _kind(Py_UCS4 character) noexcept:
    return kinds[min(<unsigned int>character, 0xFFFF)]


cdef void _make_grams(unsigned int *codes, Py_ssize_t count) noexcept:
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
