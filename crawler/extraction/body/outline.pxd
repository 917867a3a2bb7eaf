cimport cython

from crawler.extraction.body.blocks cimport Block, Box
from crawler.extraction.body.rows cimport Flags, Floats, Integers, Views

cdef Py_ssize_t _CUES, _LEVELS
cdef long long _HIDDEN

@cython.final
cdef class Outline:
    cdef readonly object parents, starts, ends, counts, bits, tags, depths, paths, box, place, path, levels
    cdef readonly long long cues
    cdef Py_ssize_t boxes, blocks
    cdef Views _views
    cdef Integers _parents, _starts, _ends, _box

    @cython.locals(box=Box, name=tuple, look=cython.longlong)
    cdef _read_boxes(self, list boxes, list ends)
    @cython.locals(block=Block)
    cdef _read_blocks(self, list blocks)
    cdef Floats handed_down(self, Floats values) except NULL
    @cython.locals(box=Py_ssize_t)
    cpdef list boxes_around(self, Py_ssize_t first, Py_ssize_t last)
    @cython.locals(cell=Py_ssize_t, cues=cython.longlong, own=int)
    cdef cue_reach(self, Integers bits, Floats sizes)
