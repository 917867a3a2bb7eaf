cimport cython

from crawler.extraction.body.outline cimport Outline
from crawler.extraction.body.rows cimport Rows

cdef Py_ssize_t _LEVELS, _QUOTE, _ARTICLE, _H1

@cython.locals(outline=Outline, anchor=Py_ssize_t)
cpdef position(features, Rows rows)

@cython.locals(outline=Outline, anchor=Py_ssize_t, opening=Py_ssize_t, last_title=Py_ssize_t, last_prose=Py_ssize_t)
cpdef since_opening(features, Rows rows)

@cython.locals(outline=Outline, anchor=Py_ssize_t)
cpdef rings(features, Rows rows)

@cython.locals(other=Py_ssize_t, width=Py_ssize_t, exists=bint)
cpdef neighbours(features, Rows rows)

@cython.locals(outline=Outline)
cpdef ancestors(features, Rows rows)

@cython.locals(outline=Outline)
cpdef look_alikes(features, Rows rows)
