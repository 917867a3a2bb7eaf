cimport cython

cdef frozenset _UNREAD, _NAMING
cdef Py_ssize_t _ELEMENTS_AFTER, _LINE_CHARACTERS, _PROSE_CHARACTERS, _PIECE_CHARACTERS

@cython.locals(attributes=list)
cpdef cues_of(element)
@cython.locals(lines=list, prose=Py_ssize_t, closing=bint, is_prose=bint, is_tail=bint)
cpdef list lines_after(start)
