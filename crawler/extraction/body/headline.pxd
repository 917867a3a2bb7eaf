cimport cython

@cython.locals(shortest=Py_ssize_t, longest=Py_ssize_t)
cpdef list find_headline(layout, headline)
