cimport cython

from crawler.extraction.body.blocks cimport Block

cdef Py_ssize_t _FLAGS, _LINK_SHIFT, _NOTE, _VERBATIM, _SCRIPTS
cdef list _HTML_MARKS
cdef dict _EMPHASIS

@cython.final
cdef class _Spans:
    cdef list text, markdown, html

    @cython.locals(span=str, core=str, left=str, right=str)
    cdef mark(self, Py_ssize_t place, Py_ssize_t flags)
    cdef refer(self, Py_ssize_t place, label)
    @cython.locals(piece=str, pieces=list)
    cdef link(self, Py_ssize_t first, Py_ssize_t last, url)

@cython.final
cdef class Inlines:
    cdef object _page, _layout, _last_shown
    cdef readonly dict links, media

    @cython.locals(styles=list, runs=list, style=Py_ssize_t, current=Py_ssize_t, place=Py_ssize_t, opened=Py_ssize_t)
    cpdef tuple write(self, Block block)
    @cython.locals(href=str, fragment=str)
    cdef _link(self, Py_ssize_t number, str text)
    cdef tuple _media(self, Py_ssize_t number)

cdef _last_character(list pieces, Py_ssize_t place)
cdef _tidy(str text)
cdef bint _flanks(str outside, str inside) except -1
