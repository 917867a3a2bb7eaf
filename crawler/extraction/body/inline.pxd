cimport cython

cdef Py_ssize_t _FLAGS, _LINK_SHIFT, _NOTE, _VERBATIM, _SCRIPTS
cdef list _HTML_MARKS
cdef dict _EMPHASIS

@cython.final
cdef class _Spans:
    cdef list text, markdown, html

    @cython.locals(span=str, core=str, left=str, right=str)
    cdef mark(self, Py_ssize_t place, Py_ssize_t flags)
    @cython.locals(piece=str, pieces=list)
    cdef link(self, Py_ssize_t first, Py_ssize_t last, url)

@cython.final
cdef class Inlines:
    cdef object _page, _layout, _last_shown
    cdef readonly dict links, media

    @cython.locals(styles=list, runs=list, style=Py_ssize_t, current=Py_ssize_t, place=Py_ssize_t, opened=Py_ssize_t)
    cpdef tuple write(self, block)
    cdef _link(self, Py_ssize_t number, str text)

cdef _last_character(list pieces, Py_ssize_t place)
cdef _tidy(str text)
