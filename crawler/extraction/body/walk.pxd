cimport cython

cdef int _BOX, _PRE, _INLINE, _LINK, _BREAK, _MEDIA, _SKIP, _CLOSE_BOX, _CLOSE_LINE, _LINK_SHIFT
cdef Py_ssize_t _FLAGS, _EMPHASIS, _NAME_LENGTH
cdef frozenset _TELLING, _PERMALINKS

@cython.final
cdef class _Walk:
    cdef object layout, opener
    cdef set left_out
    cdef list boxes, ends, blocks, runs, styles, elements, stack
    cdef Py_ssize_t box, style, last_needed, start, linked, emphasised
    cdef bint skip_menus, in_code, pending

    @cython.locals(event=str)
    cpdef read(self, root)
    @cython.locals(kind=int, name=str, keys=list, hidden=bint)
    cdef bint open(self, element) except -1
    cdef open_box(self, element, tag, str name, bint hidden, bint is_code)
    cdef bint open_inline(self, element, tag, str name, int kind) except -1
    @cython.locals(href=str)
    cdef bint open_link(self, element) except -1
    @cython.locals(closing=Py_ssize_t)
    cdef close(self, element)
    cdef add_text(self, str text)
    cdef add_run(self, str text, Py_ssize_t style)
    cdef end_block(self)

cdef str _tidy_prose(str text)
