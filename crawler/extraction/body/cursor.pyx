"""The twin of cursor.py."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.string cimport strcmp, strspn
from lxml.includes cimport etreepublic as lxml
from lxml.includes.tree cimport XML_ELEMENT_NODE, XML_TEXT_NODE, xmlAttr, xmlNode

lxml.import_lxml__etree()

# The tags, attributes and classes that were last met, by a hash of their bytes. A string remembers its own hash.
cdef list names = [""] * 1024


@cython.final
cdef class Cursor:
    def __init__(self, lxml._Element root not None):
        if root._c_node == NULL:
            raise ValueError("the element is in no tree")
        self.element, self._above = root, []

    cdef bint advance(self) except -1:
        cdef lxml._Element here = self.element
        cdef xmlNode *node
        if not self._has_begun:
            self._has_begun = True
        elif not self.is_end:
            node = NULL if self._skips else _element_from(here._c_node.children)
            self.is_end, self._skips = node == NULL, False
            if node != NULL:
                self._above.append(here)
                self.element = lxml.elementFactory(here._doc, node)
        elif not self._above:
            return False
        else:
            node = _element_from(here._c_node.next)
            self.is_end = node == NULL
            self.element = self._above.pop() if node == NULL else lxml.elementFactory(here._doc, node)
        return True

    cdef void skip(self) noexcept:
        self._skips = True

    cdef str tag(self):
        cdef xmlNode *node = (<lxml._Element>self.element)._c_node
        return _name(<const char *>node.name) if node.ns == NULL else self.element.tag

    cdef list keys(self):
        cdef xmlAttr *attribute = (<lxml._Element>self.element)._c_node.properties
        found = []
        while attribute != NULL:
            if attribute.ns != NULL:
                return self.element.keys()
            found.append(_name(<const char *>attribute.name))
            attribute = attribute.next
        return found

    cdef str get(self, str name):
        cdef xmlAttr *attribute = (<lxml._Element>self.element)._c_node.properties
        cdef const char *wanted = PyUnicode_AsUTF8(name)
        while attribute != NULL and (attribute.ns != NULL or strcmp(<const char *>attribute.name, wanted)):
            attribute = attribute.next
        if attribute == NULL:
            return ""
        if _is_lone_text(attribute.children):
            return _name(<const char *>attribute.children.content)
        return self.element.get(name, "")

    cdef str text(self, bint with_blank):
        cdef xmlNode *node = (<lxml._Element>self.element)._c_node
        cdef xmlNode *first = node.next if self.is_end else node.children
        if first == NULL or first.type == XML_ELEMENT_NODE:
            return None
        if not _is_lone_text(first):
            return lxml.tailOf(node) if self.is_end else lxml.textOf(node)
        cdef const char *text = <const char *>first.content
        return text.decode() if with_blank or text[strspn(text, " \n\t\r")] else None


cdef inline xmlNode *_element_from(xmlNode *node) noexcept:
    while node != NULL and node.type != XML_ELEMENT_NODE:
        node = node.next
    return node


cdef inline bint _is_lone_text(xmlNode *node) noexcept:
    if node == NULL or node.type != XML_TEXT_NODE or node.content == NULL:
        return False
    return node.next == NULL or node.next.type == XML_ELEMENT_NODE


cdef str _name(const char *name):
    cdef size_t code = 0, at = 0
    while name[at]:
        if at == 40:
            return name.decode()
        code, at = code * 31 + name[at], at + 1
    known = names[code & 1023]
    if strcmp(PyUnicode_AsUTF8(known), name):
        known = names[code & 1023] = name.decode()
    return known
