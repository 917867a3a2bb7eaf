cimport cython

from crawler.extraction.body.rows cimport Bytes, Floats, FloatTable, Integers, IntegerTable

cdef int _IN_BOX, _IN_OUTER_BOX, _LINK_SIZE, _LINKS, _LINKED_HEADINGS, _PROSE_BELOW, _PROSE, _STAMPS

@cython.locals(size=Floats, link=Floats, prose=Floats, anchor=Py_ssize_t, levels=IntegerTable, path=Integers)
@cython.locals(is_heading=Bytes, counts=IntegerTable, digit=int, sums=FloatTable)
cdef list _shape(features, Floats scores, Floats wanted, double total)
