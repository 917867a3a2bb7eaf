cimport cython

cdef Py_ssize_t _LINE, _ABOVE, _BELOW

@cython.locals(line=str)
cdef list _spans(layout, block)
