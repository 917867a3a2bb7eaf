cimport cython

from crawler.extraction.body.features cimport Features
from crawler.extraction.body.rows cimport Floats, Views

cdef Py_ssize_t _IN_BOX, _IN_OUTER_BOX, _LINK_SIZE, _LINKS, _LINKED_HEADINGS, _PROSE_BELOW, _PROSE, _STAMPS, _SUMS
cdef Py_ssize_t _KINDS, _DIGIT, _ABSENT, _AUTHOR, _COMMENT, _CUES, _TAGS, _PHRASES

cpdef page_row(Features features, first)
cdef list _shape(Features features, Views views, Floats scores, Floats wanted, double total)
cdef list _makeup(Features features, Views views, Floats wanted, double total)
