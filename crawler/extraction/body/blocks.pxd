cimport cython

@cython.final
cdef class Box:
    cdef public object element
    cdef public str tag, name
    cdef public Py_ssize_t parent, start
    cdef public bint hidden

@cython.final
cdef class Block:
    cdef public str text, name
    cdef public Py_ssize_t box, start, end, linked, emphasised
