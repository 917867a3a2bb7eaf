cdef class Rows:
    cdef Py_ssize_t _blocks, _filled
    cdef object _values
    cdef float[::1] _cells

    cpdef int put(self, double value) except -1
    cpdef int put_distance(self, Py_ssize_t block, Py_ssize_t start, Py_ssize_t end) except -1

ctypedef double[::1] Floats
ctypedef long long[::1] Integers
ctypedef unsigned char[::1] Bytes
ctypedef double[:, ::1] FloatTable
ctypedef long long[:, ::1] IntegerTable
