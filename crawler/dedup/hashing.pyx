"""The twin of hashing.py."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint32_t, uint64_t

import os

import numpy as np

from crawler.dedup import characters

cdef object CHARACTERS = characters.CHARACTERS
cdef uint32_t *described = <uint32_t *>_cells_of(CHARACTERS)
cdef uint32_t GAP = characters.GAP, LETTER = characters.LETTER, IDEOGRAPH = characters.IDEOGRAPH
# Odd and unknown, so that no text can be written to crowd one part of a table.
cdef uint64_t SALT = int.from_bytes(os.urandom(8)) | 1


def shingle_hashes(str text not None):
    hashes = np.empty(len(text) + 1, np.uint64)
    marks = bytearray(len(text) + 1)
    cdef uint64_t *tokens = <uint64_t *>_cells_of(hashes)
    cdef unsigned char *is_ideograph = marks
    cdef Py_ssize_t count = 0, at
    cdef uint32_t code, now, before = GAP
    cdef uint64_t shingle
    cdef Py_UCS4 character
    for character in text:
        code = character
        if not described[code]:
            described[code] = characters.describe(code)
        now = described[code]
        if now & 3 == LETTER and before & 3 == LETTER:
            tokens[count - 1] += _mix(<uint64_t>now << 24 | before)
        elif now & 3 != GAP:
            tokens[count], is_ideograph[count] = _mix(<uint64_t>now << 24), now & 3 == IDEOGRAPH
            count += 1
        before = now
    for at in range(count - 3):
        shingle = _mix(_mix(_mix(tokens[at]) + tokens[at + 1]) + tokens[at + 2])
        tokens[at] = _mix(shingle + tokens[at + 3]) if is_ideograph[at] else shingle
    return hashes[: max(count - 3, 0)]


def occurring_once(hashes):
    cdef Py_ssize_t count = len(hashes), at, found = 0
    cdef uint64_t slot, bits = 4
    while 1 << bits < 2 * count:
        bits += 1
    # The table holds the place, plus one, at which each hash was first seen.
    once, table, marks = np.array(hashes, np.uint64), np.zeros(1 << bits, np.uint32), bytearray(count + 1)
    cdef uint64_t *values = <uint64_t *>_cells_of(once)
    cdef uint32_t *firsts = <uint32_t *>_cells_of(table)
    cdef unsigned char *is_repeated = marks
    for at in range(count):
        slot = values[at] * SALT >> (64 - bits)
        while firsts[slot] and values[firsts[slot] - 1] != values[at]:
            slot = (slot + 1) & ((<uint64_t>1 << bits) - 1)
        if firsts[slot]:
            is_repeated[at] = is_repeated[firsts[slot] - 1] = 1
        else:
            firsts[slot] = at + 1
    for at in range(count):
        values[found] = values[at]
        found += not is_repeated[at]
    return once[:found]


cdef void *_cells_of(array) except NULL:
    """Good while the array lives."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void *cells = view.buf
    PyBuffer_Release(&view)
    return cells


cdef inline uint64_t _mix(uint64_t value) noexcept:
    value *= 0x9E3779B97F4A7C15ULL
    value ^= value >> 32
    value *= 0xD6E8FEB86659FD93ULL
    return value ^ value >> 29
