cpdef bint holds_no_content(menu) except -1
