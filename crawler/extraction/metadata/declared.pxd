cdef Py_ssize_t _VALUE_CHARACTERS

cdef str _plain(value)
