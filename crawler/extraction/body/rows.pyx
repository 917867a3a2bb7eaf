"""The twin of rows.py."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.string cimport memmove, memset

import numpy as np

Array = object


def where(marks):
    return marks.nonzero()[0].tolist()


cdef class Views:
    def __cinit__(self):
        self._held = []

    cdef void *_cells_of(self, array, Py_ssize_t width) except NULL:
        cdef Py_buffer view
        PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)  # refuses an array with gaps
        cdef void *cells = view.buf
        cdef bint fits = view.itemsize == width
        PyBuffer_Release(&view)
        if not fits:
            raise TypeError("the array holds numbers of another width")
        self._held.append(array)
        return cells

    cdef Floats floats(self, array) except NULL:
        return <Floats>self._cells_of(array, sizeof(double))

    cdef Integers integers(self, array) except NULL:
        return <Integers>self._cells_of(array, sizeof(long long))

    cdef Flags flags(self, array) except NULL:
        return <Flags>self._cells_of(array, 1)

    cdef Floats zeros(self, Py_ssize_t count) except NULL:
        room = PyByteArray_FromStringAndSize(NULL, count * sizeof(double))
        self._held.append(room)
        return <Floats>memset(PyByteArray_AS_STRING(room), 0, count * sizeof(double))

    cdef void copy(self, Flags flags, Py_ssize_t source, Py_ssize_t target, Py_ssize_t count) noexcept:
        memmove(flags + target, flags + source, count)

    cdef Py_ssize_t count_below(self, Flags flags, Py_ssize_t start, Py_ssize_t count, int limit) noexcept:
        cdef Py_ssize_t at, found = 0
        for at in range(start, start + count):
            found += flags[at] < limit
        return found

    cdef Floats running(self, Floats values, Py_ssize_t count) except NULL:
        cdef Floats sums = self.zeros(count + 1)
        for at in range(count):
            sums[at + 1] = sums[at] + values[at]
        return sums


@cython.final
cdef class Rows(Views):
    def __init__(self, Py_ssize_t blocks, Py_ssize_t most):
        self._values = np.empty((most, blocks), np.float32)
        self._cells = <float *>self._cells_of(self._values, sizeof(float))
        self._blocks, self._size, self._next = blocks, most * blocks, blocks - 1

    cdef void begin(self, Py_ssize_t block) noexcept:
        if not block:
            self._first = self._next - (self._blocks - 1)
        self._next = self._first + block

    cdef void put(self, double value) noexcept:
        if self._next < self._size:
            self._cells[self._next] = value
        self._next += self._blocks

    cdef void put_distance(self, Py_ssize_t block, Py_ssize_t start, Py_ssize_t end) noexcept:
        self.put(min(block - start, 0) + max(block - (end - 1), 0))

    cdef extend(self, table):
        first = self._next // self._blocks
        self._values[first : first + len(table)] = table
        self._next += len(table) * self._blocks

    cdef fill(self, list values):
        cdef double value
        for value in values:
            for at in range(self._blocks):
                self.begin(at)
                self.put(value)

    cdef matrix(self):
        if self._next >= self._size + self._blocks:
            raise IndexError("there are more features than rows")
        return self._values[: self._next // self._blocks]
