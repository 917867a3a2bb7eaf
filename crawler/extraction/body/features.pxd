cimport cython

from crawler.extraction.body.blocks cimport Block
from crawler.extraction.body.outline cimport Outline
from crawler.extraction.body.rows cimport Rows

cdef Py_ssize_t _KINDS, _COMMA, _STOP, _ABSENT
cdef list _OWN_CUES, _PAGE_CUES

@cython.final
cdef class Features:
    cdef readonly object head, hints, letters, size, tag, is_heading, phrase, first_copy, pictures, link, prose
    cdef readonly object sums, totals, reach, ring, inner_ring, repeats, rows
    cdef readonly Outline outline
    cdef readonly Py_ssize_t anchor

    @cython.locals(place=Py_ssize_t)
    cdef _read_texts(self, Rows rows, list texts, list pictures)
    @cython.locals(block=Block)
    cdef _measure(self, Rows rows, list blocks)
    @cython.locals(block=Block, description=str, paragraph=int, cue=int, cues=cython.longlong, is_described=bint)
    @cython.locals(quoted=Py_ssize_t)
    cdef Py_ssize_t _own(self, Rows rows, list blocks, headline) except -2
    @cython.locals(box=Py_ssize_t)
    cdef _reach(self, Rows rows, Py_ssize_t quoted)
    @cython.locals(pre=int, cue=Py_ssize_t)
    cdef _of_page(self, Rows rows, headlines)
