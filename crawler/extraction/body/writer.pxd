cimport cython

@cython.final
cdef class _Frame:
    cdef public str tag, indent, label
    cdef public object table, value
    cdef public Py_ssize_t count, step

@cython.final
cdef class Writer:
    cdef readonly object inlines
    cdef object _layout, _table
    cdef list _text, _markdown, _html
    cdef tuple _open
    cdef dict _frames_by_box, _ids

    @cython.locals(frames=tuple)
    cdef tuple _frames(self, number)
    cdef _end_table(self, tuple frames)
    @cython.locals(markdown=str, html=str)
    cdef _write(self, block, tuple frames)
    cdef _add(self, tuple frames, text, str markdown, html)
    @cython.locals(frame=_Frame, outer=_Frame, shared=Py_ssize_t)
    cdef tuple _enter(self, tuple frames)
