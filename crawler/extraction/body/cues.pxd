cimport cython

cdef dict _KNOWN_CLASSES

@cython.locals(bits=cython.longlong, known=tuple, part=str)
cpdef tuple _read_name(str tag, str name)
@cython.locals(found=object)
cpdef read_phrase(str text)
