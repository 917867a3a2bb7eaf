cimport cython

from crawler.extraction.body.features cimport Features
from crawler.extraction.body.rows cimport Floats, Rows

cdef Py_ssize_t _NOWHERE, _LEVELS

cpdef context_rows(Features features, first, kinds)

@cython.locals(other=Py_ssize_t, width=Py_ssize_t)
cdef _nearby(Features features, Rows rows, Floats scores, Floats wanted)
cdef double _in_boxes(Features features, Rows rows, Floats wanted, Floats in_boxes, double total) except -1
cdef _along_page(Features features, Rows rows, Floats scores, Floats wanted, Floats unwanted, Floats in_boxes)
cdef _among_alike(Features features, Rows rows, Floats scores, Floats wanted, double total)
