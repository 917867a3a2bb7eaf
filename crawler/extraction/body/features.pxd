cimport cython

from crawler.extraction.body.rows cimport Bytes, Floats, FloatTable, Integers, IntegerTable, Rows

@cython.locals(cells=FloatTable, size=Floats, counts=IntegerTable, lengths=Integers)
@cython.locals(comma=int, stop=int, linked=double, emphasised=double)
cdef _shares(list blocks, letters)

@cython.locals(size=Floats, link=Floats, prose=Floats, in_headline=Floats, in_description=Floats)
@cython.locals(tag=Integers, phrase=Integers, first_copy=Integers, sampled=Integers, copies=Integers)
@cython.locals(pictures=Integers, box_cues=Integers, counts=IntegerTable, opening=Bytes, closing=Bytes)
@cython.locals(paragraph=int, comma=int, stop=int, cue=int, cues=cython.longlong)
cdef _own(features, list blocks, Floats emphasis, Bytes described, headline)
