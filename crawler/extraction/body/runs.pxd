cpdef str tidy_prose(str text)
