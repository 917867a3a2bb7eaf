cimport cython

from crawler.extraction.body.blocks cimport Block, Box

cdef int _CLOSE_BOX, _CLOSE_LINE
cdef Py_ssize_t _FLAGS, _EMPHASIS, _SCRIPTS

cdef class Cutter:
    cdef readonly object layout
    cdef object opener
    cdef readonly list boxes, runs, styles
    cdef list ends, blocks, elements, stack
    cdef readonly Py_ssize_t box, style
    cdef Py_ssize_t last_needed, line_start, start, linked, emphasised
    cdef readonly bint in_code, pending
    cdef bint scripted

    cdef open_box(self, element, tag, str name, bint hidden, bint is_code)
    cdef open_line(self, bint may_be_empty)
    @cython.locals(closing=Py_ssize_t, box=Box)
    cdef close(self, element)
    cpdef add_text(self, str text)
    cpdef add_run(self, str text, Py_ssize_t style)
    @cython.locals(last=str)
    cdef bint at_line_start(self) except -1
    @cython.locals(text=str)
    cpdef end_block(self)
