#include "clients/python/native/wire_strings.h"

#include "clients/python/native/text.h"

#include <endian.h>

PyObject *td_python_pack_strings(PyObject *Py_UNUSED(module), PyObject *items) {
    Py_ssize_t count = PyTuple_Size(items);
    if (count < 0) return NULL;
    uint64_t total = 0;
    td_string text;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!td_python_convert_text(PyTuple_GetItem(items, i), &text)) return NULL;
        if (text.size > UINT32_MAX) return PyErr_Format(PyExc_OverflowError, "a string has 4 GiB or more");
        total = td_size_add(total, sizeof(uint32_t) + text.size);
    }
    PyObject *packed = total <= PY_SSIZE_T_MAX ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)total) : PyErr_NoMemory();
    char *out = packed ? PyBytes_AsString(packed) : NULL;
    for (Py_ssize_t i = 0; out && i < count && td_python_convert_text(PyTuple_GetItem(items, i), &text); i++) {
        uint32_t size = htole32((uint32_t)text.size);
        memcpy(out, &size, sizeof size);
        memcpy(out + sizeof size, text.bytes, text.size);
        out += sizeof size + text.size;
    }
    return packed;
}

static PyObject *take_string(td_string *rest) {
    uint32_t size = 0;
    if (rest->size >= sizeof size) memcpy(&size, rest->bytes, sizeof size);
    size_t taken = sizeof size + le32toh(size);
    if (taken > rest->size) return PyErr_Format(PyExc_ValueError, "the reply's strings are cut short");
    td_string text = {rest->bytes + sizeof size, taken - sizeof size};
    *rest = (td_string){rest->bytes + taken, rest->size - taken};
    return td_python_str_or_bytes(text);
}

PyObject *td_python_unpack_strings(PyObject *Py_UNUSED(module), PyObject *args) {
    td_string rest;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(args, "O&n", td_python_convert_bytes, &rest, &count)) return NULL;
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *item = take_string(&rest);
        if (!item || PyList_SetItem(list, i, item) != 0) Py_CLEAR(list);
    }
    return list;
}
