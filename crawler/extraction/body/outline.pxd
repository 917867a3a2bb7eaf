cimport cython

from crawler.extraction.body.rows cimport Bytes, Floats, Integers, IntegerTable

@cython.locals(terms=Floats, cells=Floats)
cpdef running(values)

@cython.locals(parents=Integers, starts=Integers, bits=Integers, tags=Integers, depths=Integers, paths=Integers)
@cython.locals(parent=Py_ssize_t)
cdef _read_boxes(list boxes)

@cython.locals(wider=Integers, levels=IntegerTable)
cdef _levels(Integers parents, Integers counts, Integers box_of)

cdef _hand_down(Bytes marks, Integers parents)
cdef _hand_down_highest(Floats values, Integers parents)
cdef _hand_down_reach(Bytes reach, Integers parents, Integers bits, Bytes own)
