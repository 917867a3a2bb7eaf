cimport cython

from crawler.extraction.body.cutter cimport Cutter

cdef int _BOX, _PRE, _INLINE, _LINK, _BREAK, _MEDIA, _SKIP, _LINE, _LINK_SHIFT
cdef Py_ssize_t _FLAGS, _NAME_LENGTH
cdef frozenset _TELLING, _PERMALINKS, _TABLE_PARTS

@cython.final
cdef class _Walk(Cutter):
    cdef object structures
    cdef set left_out, controlled, counts, counted_tails
    cdef dict ids, tab_labels
    cdef bint skip_menus, code_is_line

    @cython.locals(event=str)
    cpdef read(self, root)
    @cython.locals(kind=int, guess=int, name=str, keys=list, hidden=bint, is_left_out=bint)
    cdef bint open(self, element) except -1
    cdef bint open_as(self, element, tag, str name, int kind, bint hidden) except -1
    cdef int kind_in_code(self, element, tag, int kind) except -1
    cdef bint open_inline(self, element, tag, str name, int kind) except -1
    @cython.locals(href=str)
    cdef bint open_link(self, element) except -1

cdef bint _only_indents(element) except -1
