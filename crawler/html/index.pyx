"""The twin of index.py. It keeps elements, and never a bare node, which a change to the tree could free."""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.string cimport memcpy, memset, strcmp, strlen, strspn, strstr
from lxml.includes cimport etreepublic as lxml
from lxml.includes.tree cimport XML_CDATA_SECTION_NODE, XML_ELEMENT_NODE, XML_TEXT_NODE, xmlAttr, xmlNode

lxml.import_lxml__etree()

cdef enum:
    SLOTS = 256


cdef class Index:
    cdef lxml._Element _root
    cdef dict _codes
    cdef list _known, _elements
    cdef bytearray _tags  # each element's, as its place in `_known`
    cdef bytearray _classes  # all of them in a row, which spares most searches their walk
    cdef bint _has_onclick

    def __init__(self, lxml._Element root not None, frozenset tags not None):
        # libxml2 stores each name once, so the name's address finds what was learnt of it.
        cdef const void *names[SLOTS]
        cdef int learnt[SLOTS]
        cdef xmlNode *node = root._c_node
        cdef xmlAttr *attribute
        cdef Py_ssize_t slot, size, end = 0
        memset(names, 0, sizeof(names))
        if len(tags) > SLOTS:
            raise ValueError("there are too many tags")
        self._root, self._known, self._elements = root, list(tags), []
        self._codes = {self._known[code]: code for code in range(len(tags))}
        self._tags, self._classes = bytearray(), bytearray(1024)
        while node != NULL:
            slot = (<size_t>node.name * 40503 >> 8) % SLOTS
            if names[slot] != node.name:
                tag = (<const char *>node.name).decode()
                names[slot], learnt[slot] = node.name, self._codes.get(tag, -1)
            if learnt[slot] >= 0:
                self._elements.append(lxml.elementFactory(root._doc, node))
                self._tags.append(learnt[slot])
            attribute = node.properties
            while attribute != NULL:
                if attribute.name[0] == c"c" and not strcmp(<const char *>attribute.name, "class"):
                    size = strlen(_value(attribute))
                    if end + size >= len(self._classes):
                        PyByteArray_Resize(self._classes, 2 * (end + size))
                    memcpy(PyByteArray_AS_STRING(self._classes) + end, _value(attribute), size)
                    end += size
                elif attribute.name[0] == c"o" and not strcmp(<const char *>attribute.name, "onclick"):
                    self._has_onclick = True
                attribute = attribute.next
            node = _after(node, root._c_node)
        self._classes[end] = 0

    def of(self, *tags):
        return [self._elements[at] for at in self._places(tags)]

    def read(self, tuple tags not None, tuple names not None):
        cdef lxml._Element element
        cdef xmlAttr *attribute
        cdef str name
        rows = []
        for at in self._places(tags):
            element = self._elements[at]
            row = [element, self._known[self._tags[at]]]
            for name in names:
                if not name:
                    row.append(lxml.textOf(element._c_node))
                    continue
                attribute = _attribute(element._c_node, PyUnicode_AsUTF8(name))
                row.append(None if attribute == NULL else _value(attribute).decode())
            rows.append(tuple(row))
        return rows

    cdef list _places(self, tuple tags):
        cdef char wanted[SLOTS]
        cdef unsigned char *codes = self._tags
        memset(wanted, 0, SLOTS)
        for tag in tags:
            wanted[<Py_ssize_t>self._codes[tag]] = 1
        return [at for at in range(len(self._tags)) if wanted[codes[at]]]

    def with_class(self, str part not None, Py_ssize_t most=20):
        cdef const char *wanted = PyUnicode_AsUTF8(part)
        cdef xmlNode *body = self._root._c_node.children
        cdef xmlNode *node
        cdef xmlAttr *attribute
        found = []
        if strstr(PyByteArray_AS_STRING(self._classes), wanted) == NULL:
            return found
        while body != NULL:
            if body.type == XML_ELEMENT_NODE and not strcmp(<const char *>body.name, "body"):
                node = _after(body, body)
                while node != NULL and len(found) < most:
                    attribute = _attribute(node, "class")
                    if attribute != NULL and strstr(_value(attribute), wanted) != NULL:
                        found.append(lxml.elementFactory(self._root._doc, node))
                    node = _after(node, body)
            body = body.next
        return found

    def having(self, *names):
        cdef xmlNode *top = self._root._c_node
        cdef xmlNode *node = NULL if names == ("onclick",) and not self._has_onclick else _after(top, top)
        found = []
        while node != NULL:
            if node.properties != NULL:
                for name in names:
                    if _attribute(node, PyUnicode_AsUTF8(name)) != NULL:
                        found.append(lxml.elementFactory(self._root._doc, node))
                        break
            node = _after(node, top)
        return found


def flatten(lxml._Element root not None, frozenset skipped not None, tuple names not None):
    cdef list columns = [[] for _ in range(5 + len(names))], above = [0]
    cdef list elements = columns[0], parents = columns[1], tags = columns[2], texts = columns[3], tails = columns[4]
    cdef xmlNode *node = root._c_node
    cdef xmlAttr *attribute
    cdef Py_ssize_t at
    while node != NULL:
        if node.type == XML_ELEMENT_NODE and (tag := lxml.namespacedName(node)) not in skipped:
            elements.append(lxml.elementFactory(root._doc, node))
            parents.append(above[-1])
            tags.append(tag)
            texts.append(None if _is_blank(node.children) else lxml.textOf(node))
            tails.append(None if _is_blank(node.next) else lxml.tailOf(node))
            for at in range(len(names)):
                attribute = _attribute(node, PyUnicode_AsUTF8(names[at]))
                (<list>columns[5 + at]).append(None if attribute == NULL else _value(attribute).decode())
            if node.children != NULL:
                above.append(len(elements) - 1)
                node = node.children
                continue
        while node != root._c_node and node.next == NULL:
            node = node.parent
            above.pop()
        if node == root._c_node:
            return columns
        node = node.next
    raise ValueError("the element is in no tree")


def all_text(lxml._Element element not None):
    cdef xmlNode *top = element._c_node
    cdef xmlNode *node = top.children
    pieces = []
    while node != NULL:
        if node.type in (XML_TEXT_NODE, XML_CDATA_SECTION_NODE) and node.content != NULL:
            pieces.append((<const char *>node.content).decode())
        if node.type == XML_ELEMENT_NODE and node.children != NULL:
            node = node.children
            continue
        while node != top and node.next == NULL:
            node = node.parent
        node = NULL if node == top else node.next
    return "".join(pieces)


cdef bint _is_blank(xmlNode *text) noexcept:
    """Of the run of text nodes that begins here."""
    while text != NULL and (text.type == XML_TEXT_NODE or text.type == XML_CDATA_SECTION_NODE):
        if text.content != NULL and text.content[strspn(<const char *>text.content, " \n\t\r")]:
            return False
        text = text.next
    return True


cdef xmlNode *_after(xmlNode *node, xmlNode *top) noexcept:
    """The next element under `top` in document order."""
    while True:
        if node.type == XML_ELEMENT_NODE and node.children != NULL:
            node = node.children
        else:
            while node != top and node.next == NULL:
                node = node.parent
            if node == top:
                return NULL
            node = node.next
        if node.type == XML_ELEMENT_NODE:
            return node


cdef xmlAttr *_attribute(xmlNode *node, const char *name) noexcept:
    cdef xmlAttr *attribute = node.properties
    while attribute != NULL:
        if attribute.name[0] == name[0] and attribute.ns == NULL and not strcmp(<const char *>attribute.name, name):
            break
        attribute = attribute.next
    return attribute


cdef inline const char *_value(xmlAttr *attribute) noexcept:
    """The HTML parser gives an attribute one text node, or none."""
    cdef xmlNode *text = attribute.children
    if text == NULL or text.type != XML_TEXT_NODE or text.content == NULL:
        return ""
    return <const char *>text.content
