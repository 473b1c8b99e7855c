#include "clients/python/native/json_text.h"

#include "core/numbers/single.h"

#include <math.h>
#include <stdbool.h>

enum { DEEPEST = 32, FIRST_ROOM = 1024 };

/* Each function that takes one returns false after raising an exception. */
typedef struct {
    PyObject *is_wanted, *text_of_other;
    char *text;
    size_t size, room;
} writer;

static bool reserve(writer *w, size_t more) {
    if (w->text && more <= w->room - w->size) return true;
    size_t room = 2 * (w->size + more) + FIRST_ROOM;
    char *text = more < PY_SSIZE_T_MAX / 4 - w->size ? PyMem_Realloc(w->text, room) : NULL;
    if (!text) {
        PyErr_NoMemory();
        return false;
    }
    w->text = text;
    w->room = room;
    return true;
}

static bool append(writer *w, const char *bytes, size_t size) {
    if (!reserve(w, size)) return false;
    memcpy(w->text + w->size, bytes, size);
    w->size += size;
    return true;
}

static inline bool append_word(writer *w, const char *word) {
    return append(w, word, strlen(word));
}

static bool write_other(writer *w, PyObject *value) {
    PyObject *text = PyObject_CallFunctionObjArgs(w->text_of_other, value, NULL);
    PyObject *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "replace") : NULL; /* for a key's surrogate */
    bool written = bytes && append(w, PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes));
    Py_DecRef(bytes);
    Py_DecRef(text);
    return written;
}

static bool write_integer(writer *w, int64_t value) {
    if (!reserve(w, TD_NUMBER_ROOM)) return false;
    w->size = (size_t)(td_format_int64(w->text + w->size, value) - w->text);
    return true;
}

/* Whether its shortest text has no exponent, and means the same in each narrower float. That is so if it has over 25
 * bits, and so lies on no tie; or if the text is exact, as are 15 digits or fewer. */
static bool is_plain_fraction(double value) {
    double magnitude = fabs(value);
    if (!(magnitude >= 1e-3 && magnitude < 1e15) || value == floor(value)) return false;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits << 36 != 0 || (magnitude < 1e5 && value * 1024 == floor(value * 1024));
}

static bool write_float(writer *w, PyObject *object) {
    double value = PyFloat_AsDouble(object);
    if (isnan(value)) return append_word(w, "NaN");
    if (value == floor(value) && fabs(value) < 0x1p63)
        return append_word(w, signbit(value) ? "-" : "") && write_integer(w, (int64_t)fabs(value)) &&
               append_word(w, ".0");
    if (!is_plain_fraction(value)) return write_other(w, object);
    if (!reserve(w, TD_NUMBER_ROOM)) return false;
    w->size = (size_t)(td_format_float64(w->text + w->size, value) - w->text);
    return true;
}

/* NULL, with no exception, unless it is a str that needs no escape. */
static const char *bare_text(PyObject *object, size_t *size) {
    Py_ssize_t length = 0;
    const char *text = PyUnicode_CheckExact(object) ? PyUnicode_AsUTF8AndSize(object, &length) : NULL;
    if (!text) PyErr_Clear();
    int needs_escape = 0;
    for (Py_ssize_t i = 0; text && i < length; i++)
        needs_escape |= (unsigned char)text[i] < ' ' || text[i] == '"' || text[i] == '\\';
    *size = (size_t)length;
    return needs_escape ? NULL : text;
}

static bool write_quoted(writer *w, const char *text, size_t size) {
    return append_word(w, "\"") && append(w, text, size) && append_word(w, "\"");
}

static bool write_value(writer *w, PyObject *value, int depth);

/* Python's code runs meanwhile, and may drop the container's own reference. */
static bool write_held(writer *w, PyObject *value, int depth) {
    Py_INCREF(value);
    bool written = write_value(w, value, depth);
    Py_DECREF(value);
    return written;
}

static bool write_list(writer *w, PyObject *list, int depth) {
    if (!append_word(w, "[")) return false;
    for (Py_ssize_t i = 0; i < PyList_Size(list); i++)
        if (!append_word(w, i ? "," : "") || !write_held(w, PyList_GetItem(list, i), depth)) return false;
    return append_word(w, "]");
}

/* Follows its key. */
static bool write_member_value(writer *w, PyObject *key, PyObject *value, int depth) {
    Py_INCREF(key);
    Py_INCREF(value);
    PyObject *answer = PyObject_CallFunctionObjArgs(w->is_wanted, key, NULL);
    bool written = answer && (answer == Py_True ? write_value(w, value, depth) : append_word(w, "null"));
    Py_DecRef(answer);
    Py_DECREF(value);
    Py_DECREF(key);
    return written;
}

static bool write_dict(writer *w, PyObject *dict, int depth) {
    size_t start = w->size;
    if (!append_word(w, "{")) return false;
    PyObject *key, *value;
    for (Py_ssize_t next = 0; PyDict_Next(dict, &next, &key, &value);) {
        size_t size;
        const char *name = bare_text(key, &size);
        if (!name) {
            w->size = start;
            return write_other(w, dict);
        }
        bool has_key =
            append_word(w, w->size > start + 1 ? "," : "") && write_quoted(w, name, size) && append_word(w, ":");
        if (!has_key || !write_member_value(w, key, value, depth)) return false;
    }
    return append_word(w, "}");
}

static bool write_value(writer *w, PyObject *value, int depth) {
    if (value == Py_None) return append_word(w, "null");
    if (PyBool_Check(value)) return append_word(w, value == Py_True ? "true" : "false");
    if (PyFloat_CheckExact(value)) return write_float(w, value);
    if (PyLong_CheckExact(value)) {
        int overflow;
        int64_t integer = PyLong_AsLongLongAndOverflow(value, &overflow);
        return overflow ? write_other(w, value) : write_integer(w, integer);
    }
    if (PyList_CheckExact(value) && depth < DEEPEST) return write_list(w, value, depth + 1);
    if (PyDict_CheckExact(value) && depth < DEEPEST) return write_dict(w, value, depth + 1);
    size_t size;
    const char *text = bare_text(value, &size);
    return text ? write_quoted(w, text, size) : write_other(w, value);
}

PyObject *td_python_json_text(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 3) return PyErr_Format(PyExc_TypeError, "json_text takes 3 arguments");
    writer w = {.is_wanted = args[1], .text_of_other = args[2]};
    PyObject *text = write_value(&w, args[0], 0) ? PyUnicode_DecodeUTF8(w.text, (Py_ssize_t)w.size, NULL) : NULL;
    PyMem_Free(w.text);
    return text;
}
