cimport cython

@cython.locals(found=object)
cpdef read_phrase(str text)
