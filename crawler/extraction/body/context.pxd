cimport cython

from crawler.extraction.body.rows cimport Floats, FloatTable, Integers, IntegerTable, Rows

cdef Py_ssize_t _NOWHERE

@cython.locals(sums=FloatTable, other=Py_ssize_t, width=Py_ssize_t)
cdef _nearby(features, Floats scores, Floats wanted, double highest)

@cython.locals(size=Floats, totals=FloatTable, levels=IntegerTable, depths=Integers, box=Integers, nearest=Floats)
@cython.locals(start=Py_ssize_t, end=Py_ssize_t, best_match=double)
cdef _in_boxes(features, Floats wanted, Floats in_boxes, match, Py_ssize_t best, double total)

@cython.locals(anchor=Py_ssize_t, ring=Integers, inner_ring=Integers)
cdef _along_page(features, Floats scores, Floats wanted, Floats unwanted, Floats in_boxes)
