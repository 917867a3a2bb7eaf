cimport cython

from crawler.extraction.body.rows cimport Bytes, Floats, FloatTable, Integers, IntegerTable, Rows

@cython.locals(size=Floats, link=Floats, tag=Integers, phrase=Integers, sums=FloatTable, is_heading=Bytes)
@cython.locals(anchor=Py_ssize_t, depth=Integers)
cpdef position(features)

@cython.locals(totals=FloatTable, anchor=Py_ssize_t, starts=Integers, ends=Integers, depths=Integers, box=Integers)
@cython.locals(article=Floats, titles=Integers, around=Integers, found=IntegerTable)
cpdef rings(features)

@cython.locals(size=Floats, link=Floats, tag=Integers, sums=FloatTable, is_closed=Bytes)
@cython.locals(other=Py_ssize_t, width=Py_ssize_t, exists=bint)
cpdef neighbours(features)

@cython.locals(best=Py_ssize_t, measures=FloatTable, levels=IntegerTable, starts=Integers, ends=Integers)
@cython.locals(box=Integers, nearest=Floats, parent_tags=Integers)
cpdef ancestors(features)

@cython.locals(path=Integers, levels=IntegerTable, first_copy=Integers, size=Floats, linked=Floats, prose=Floats)
@cython.locals(sums=FloatTable, repeats=Floats, most_repeats=Floats, all_prose=double)
cpdef look_alikes(features)

@cython.locals(size=Floats, link=Floats, prose=Floats, path=Integers, is_heading=Bytes, levels=IntegerTable)
@cython.locals(anchor=Py_ssize_t, opening=Py_ssize_t, at=Py_ssize_t, count=Py_ssize_t, titles=Py_ssize_t)
@cython.locals(changes=Py_ssize_t, boxes=Py_ssize_t, last_title=Py_ssize_t, last_prose=Py_ssize_t)
cpdef since_opening(features)
