cimport cython

ctypedef double *Floats
ctypedef long long *Integers
ctypedef unsigned char *Flags

cdef class Views:
    cdef list _held

    cdef void *_cells_of(self, array, Py_ssize_t width) except NULL
    cdef Floats floats(self, array) except NULL
    cdef Integers integers(self, array) except NULL
    cdef Flags flags(self, array) except NULL
    cdef Floats zeros(self, Py_ssize_t count) except NULL
    cdef void copy(self, Flags flags, Py_ssize_t source, Py_ssize_t target, Py_ssize_t count) noexcept
    cdef Py_ssize_t count_below(self, Flags flags, Py_ssize_t start, Py_ssize_t count, int limit) noexcept
    cdef Floats running(self, Floats values, Py_ssize_t count) except NULL

@cython.final
cdef class Rows(Views):
    cdef Py_ssize_t _blocks, _first, _next, _size
    cdef object _values
    cdef float *_cells

    cdef void begin(self, Py_ssize_t block) noexcept
    cdef void put(self, double value) noexcept
    cdef void put_distance(self, Py_ssize_t block, Py_ssize_t start, Py_ssize_t end) noexcept
    cdef extend(self, table)
    cdef fill(self, list values)
    cdef matrix(self)
