cimport cython

from crawler.extraction.body.blocks cimport Box
from crawler.extraction.body.cursor cimport Cursor
from crawler.extraction.body.cutter cimport Cutter

cdef int _BOX, _PRE, _INLINE, _LINK, _BREAK, _MEDIA, _SKIP, _LINE, _LINK_SHIFT
cdef Py_ssize_t _FLAGS, _NAME_LENGTH
cdef frozenset _TELLING, _PERMALINKS, _TABLE_PARTS
cdef dict _KINDS, _FLAG_TAGS

@cython.final
cdef class _Walk(Cutter):
    cdef object structures
    cdef set left_out, controlled, counts, counted_tails
    cdef dict ids, tab_labels
    cdef bint skip_menus, code_is_line

    cpdef read(self, root)
    @cython.locals(kind=int, guess=int, tag=str, name=str, keys=list, hidden=bint, is_left_out=bint)
    cdef bint open(self, Cursor cursor, element) except -1
    cdef bint open_as(self, element, str tag, str name, int kind, bint hidden) except -1
    cdef int kind_in_code(self, element, str tag, int kind) except -1
    @cython.locals(flag=Py_ssize_t)
    cdef bint open_inline(self, element, str tag, str name, int kind) except -1
    @cython.locals(href=str)
    cdef bint open_link(self, element) except -1

cdef bint _only_indents(element) except -1
cdef bint _is_telling(list keys) except -1
cdef bint _may_hide(str style) except -1
