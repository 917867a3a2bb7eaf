cimport cython

from crawler.extraction.body.blocks cimport Block, Box
from crawler.extraction.body.inline cimport Inlines

@cython.final
cdef class _Frame:
    cdef public str tag, indent, label
    cdef public object table, value
    cdef public Py_ssize_t count, step

@cython.final
cdef class Writer:
    cdef readonly Inlines inlines
    cdef object _layout, _table
    cdef list _boxes, _text, _markdown, _html
    cdef tuple _open
    cdef dict _frames_by_box, _ids

    @cython.locals(block=Block, note=_Frame)
    cdef _write_all(self, list blocks, dict notes)
    @cython.locals(frames=tuple, box=Box, boxes=list)
    cdef tuple _frames(self, number)
    cdef _end_table(self, tuple frames)
    @cython.locals(markdown=str, html=str, box=Box)
    cdef _write(self, Block block, tuple frames)
    cdef _id(self, Block heading)
    cdef _add(self, tuple frames, text, str markdown, html)
    @cython.locals(frame=_Frame, outer=_Frame, shared=Py_ssize_t)
    cdef tuple _enter(self, tuple frames)

cdef _Frame _frame(Box box)

@cython.locals(block=Block, box=Box, last=Box)
cdef list _join_listings(list boxes, blocks)
