"""The twin of strings.py."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_AsUTF8, PyUnicode_DATA, PyUnicode_FromKindAndData, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcmp, memset, strlen, strstr

import re

cdef extern from "Python.h":
    bint Py_UNICODE_ISSPACE(Py_UCS4 character)

# A string holds its code points in one, two or four bytes each.
ctypedef fused Code:
    uint8_t
    uint16_t
    uint32_t

LETTER, GAP, IGNORED, WORD = b"a .1"
_SPACES = re.compile("  +")
cdef uint8_t is_space[256]
is_space[:] = [chr(code).isspace() for code in range(256)]


def squeeze(text):
    cdef str plain = _plain(text)
    cdef int width = PyUnicode_KIND(plain)
    cdef void *codes = PyUnicode_DATA(plain)
    cdef void *squeezed = PyMem_Malloc(len(plain) * width + 1)
    cdef Py_ssize_t length
    if squeezed == NULL:
        raise MemoryError
    if width == 1:
        length = _squeeze(<uint8_t *>codes, len(plain), <uint8_t *>squeezed)
    elif width == 2:
        length = _squeeze(<uint16_t *>codes, len(plain), <uint16_t *>squeezed)
    else:
        length = _squeeze(<uint32_t *>codes, len(plain), <uint32_t *>squeezed)
    try:
        if length == len(plain) and not memcmp(codes, squeezed, length * width):
            return plain
        return PyUnicode_FromKindAndData(width, squeezed, length)
    finally:
        PyMem_Free(squeezed)


cdef Py_ssize_t _squeeze(Code *codes, Py_ssize_t length, Code *squeezed) noexcept:
    cdef Py_ssize_t at, end = 0
    cdef uint32_t code, space, after_space = 1
    for at in range(length):
        code = codes[at]
        space = is_space[code] if code < 256 else code >= 0x1680 and Py_UNICODE_ISSPACE(code)
        squeezed[end] = code ^ ((code ^ 32) & -space)  # a branch here would be mispredicted at every word
        end += 1 - (space & after_space)
        after_space = space
    return end - (after_space and end > 0)


cpdef bint has_any(text, str characters) except -1:
    cdef str plain = _plain(text)
    cdef uint8_t wanted[256]
    cdef Py_UCS4 character
    memset(wanted, 0, 256)
    for character in characters:
        if character < 256:
            wanted[<uint32_t>character] = 1
        elif character in plain:
            return True
    if PyUnicode_KIND(plain) == 1:
        return _has_any(<uint8_t *>PyUnicode_DATA(plain), len(plain), wanted)
    if PyUnicode_KIND(plain) == 2:
        return _has_any(<uint16_t *>PyUnicode_DATA(plain), len(plain), wanted)
    return _has_any(<uint32_t *>PyUnicode_DATA(plain), len(plain), wanted)


cdef bint _has_any(Code *codes, Py_ssize_t length, uint8_t *wanted) noexcept:
    cdef Py_ssize_t at
    for at in range(length):
        if wanted[codes[at] & 255] & (codes[at] < 256):
            return True
    return False


def holds_any(bytes source not None, tuple words not None):
    """The C library's search is many times as fast as Python's, but stops at each NUL."""
    cdef const char *start = source
    cdef const char *end = start + len(source)
    while start <= end:
        for word in words:
            if strstr(start, PyUnicode_AsUTF8(word)) != NULL:
                return True
        start += strlen(start) + 1
        while start < end and not start[0]:
            start += 1
    return False


def escape_html(text):
    if not has_any(text, "&<>"):
        return text
    return _plain(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def single_spaced(text):
    cdef Py_UCS4 character, before = 0
    for character in _plain(text):
        if (character == 32) & (before == 32):
            return _SPACES.sub(" ", text)
        before = character
    return text


def count_words(text, bytes kinds not None):
    cdef const uint8_t *table = kinds
    cdef Py_ssize_t words = 0
    cdef Py_UCS4 character
    cdef uint8_t kind, letter = LETTER, ignored = IGNORED, word = WORD
    cdef bint in_word = False
    if len(kinds) < 0x110000:
        raise ValueError("some code points have no kind")
    for character in _plain(text):
        kind = table[<uint32_t>character]
        if kind != ignored:
            words += (kind == word) | ((kind == letter) & (not in_word))
            in_word = kind == letter
    return words


cdef inline str _plain(text):
    """XPath gives a subclass of `str`."""
    return text if type(text) is str else str.__str__(text)
