cimport cython

@cython.final
cdef class Cursor:
    cdef object element
    cdef bint is_end, _has_begun, _skips
    cdef list _above

    cdef bint advance(self) except -1
    cdef void skip(self) noexcept
    cdef str tag(self)
    cdef list keys(self)
    cdef str get(self, str name)
    cdef str text(self, bint with_blank)
