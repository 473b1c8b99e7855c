#include "clients/python/native/gather.h"

#include "clients/python/native/numpy.h"

#include <math.h>

enum { MANY_RECORDS = 4096, RECENT_BITS = 8 };

typedef struct {
    PyObject *object; /* borrowed from the column's values */
    const char *bytes;
    Py_ssize_t size;
} recent_text;

/* Values of one exact type, and None. Each array is made when its first value comes. */
typedef struct {
    Py_ssize_t rows, found;
    bool is_given_up, nan_is_null, shares_texts;
    PyTypeObject *type;
    PyObject *values, *nulls;
    void *data, *marks;
    recent_text *recent; /* NULL unless it shares texts */
} column;

/* Filled with zeros, or for strings with None. NULL after raising an exception. */
static PyObject *blank_array(td_dtype dtype, Py_ssize_t rows, void **data) {
    PyObject *array = PyObject_CallFunction(td_numpy.empty, "nO", rows, td_numpy.dtypes[dtype]);
    const td_numpy_view *view;
    PyObject *owner = array ? td_numpy_view_of(array, &view) : NULL;
    if (!owner) {
        Py_DecRef(array);
        return NULL;
    }
    *data = view->data;
    Py_DecRef(owner);
    if (dtype != TD_STRING) memset(*data, 0, (size_t)rows * td_dtype_size(dtype));
    return array;
}

static void replace_object(PyObject **cell, PyObject *object) {
    Py_INCREF(object);
    Py_XDECREF(*cell);
    *cell = object;
}

static bool start_values(column *c, PyTypeObject *type) {
    td_dtype dtype = TD_STRING;
    if (type == &PyFloat_Type) dtype = TD_FLOAT64;
    if (type == &PyLong_Type) dtype = TD_INT64;
    if (type == &PyBool_Type) dtype = TD_BOOL;
    c->is_given_up = c->type || (dtype == TD_STRING && type != &PyUnicode_Type);
    if (c->is_given_up) return true;
    c->type = type;
    if (dtype == TD_STRING && c->shares_texts) c->recent = PyMem_Calloc(1 << RECENT_BITS, sizeof *c->recent);
    c->values = blank_array(dtype, c->rows, &c->data);
    return c->values;
}

static bool add_null(column *c, Py_ssize_t row) {
    if (!c->nulls) c->nulls = blank_array(TD_BOOL, c->rows, &c->marks);
    if (c->nulls) ((uint8_t *)c->marks)[row] = 1;
    return c->nulls;
}

/* An equal string that the column holds already, or else this one. Each later pass then finds its few
 * objects cached. */
static PyObject *shared_text(recent_text *recent, recent_text text) {
    if (text.size == 0) return text.object;
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    uint32_t sample = (uint32_t)text.size << 24 | bytes[0] << 16 | bytes[text.size / 2] << 8 | bytes[text.size - 1];
    recent_text *slot = &recent[sample * 0x9E3779B1U >> (32 - RECENT_BITS)];
    if (slot->size != text.size || (slot->object != text.object && memcmp(slot->bytes, bytes, (size_t)text.size) != 0))
        *slot = text;
    return slot->object;
}

static bool add_text(column *c, Py_ssize_t row, PyObject *text) {
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);
    if (bytes) {
        if (c->recent) text = shared_text(c->recent, (recent_text){text, bytes, size});
        replace_object((PyObject **)c->data + row, text);
        return true;
    }
    if (!PyErr_ExceptionMatches(PyExc_UnicodeEncodeError)) return false;
    PyErr_Clear();
    c->is_given_up = true;
    return true;
}

/* False after raising an exception. */
static inline bool add_value(column *c, Py_ssize_t row, PyObject *value) {
    if (c->is_given_up) return true;
    if (value == Py_None) return add_null(c, row);
    if (Py_TYPE(value) != c->type) {
        if (c->nan_is_null && PyFloat_CheckExact(value) && isnan(PyFloat_AsDouble(value))) return add_null(c, row);
        if (!start_values(c, Py_TYPE(value))) return false;
        if (c->is_given_up) return true;
    }
    if (c->type == &PyUnicode_Type) return add_text(c, row, value);
    if (c->type == &PyFloat_Type) {
        ((double *)c->data)[row] = PyFloat_AsDouble(value);
    } else if (c->type == &PyBool_Type) {
        ((uint8_t *)c->data)[row] = value == Py_True;
    } else {
        int overflow;
        ((int64_t *)c->data)[row] = PyLong_AsLongLongAndOverflow(value, &overflow);
        c->is_given_up = overflow;
    }
    return true;
}

static bool blank_null_texts(const column *c) {
    PyObject *empty = PyUnicode_FromString("");
    if (!empty) return false;
    for (Py_ssize_t row = 0; row < c->rows; row++)
        if (((const uint8_t *)c->marks)[row]) replace_object((PyObject **)c->data + row, empty);
    Py_DecRef(empty);
    return true;
}

static PyObject *finish(const column *c) {
    if (c->is_given_up || !c->values) return Py_NewRef(Py_None);
    if (c->type == &PyUnicode_Type && c->nulls && !blank_null_texts(c)) return NULL;
    return PyTuple_Pack(2, c->values, c->nulls ? c->nulls : Py_None);
}

static void release(const column *c) {
    Py_DecRef(c->values);
    Py_DecRef(c->nulls);
    PyMem_Free(c->recent);
}

PyObject *td_python_gather_items(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *items;
    int nan_is_null;
    if (!PyArg_ParseTuple(args, "O!p", &PyList_Type, &items, &nan_is_null)) return NULL;
    column c = {.rows = PyList_Size(items), .nan_is_null = nan_is_null};
    bool is_well = true;
    for (Py_ssize_t row = 0; is_well && row < c.rows && !c.is_given_up; row++) {
        PyObject *item = Py_XNewRef(PyList_GetItem(items, row));
        is_well = item && add_value(&c, row, item);
        Py_XDECREF(item);
    }
    PyObject *gathered = is_well ? finish(&c) : NULL;
    release(&c);
    return gathered;
}

typedef struct {
    PyObject *label; /* borrowed from a tuple */
    column column;
} field;

/* Records mostly list their fields in one order, under the very same keys, which spares each a look-up. */
static PyObject *value_of(PyObject *record, PyObject *label, Py_ssize_t *cursor) {
    PyObject *key, *value;
    if (*cursor >= 0 && PyDict_Next(record, cursor, &key, &value) && key == label) return value;
    *cursor = -1;
    return PyDict_GetItemWithError(record, label);
}

/* The number of its fields that it has; or -1 after raising an exception. */
static Py_ssize_t add_record(field *fields, Py_ssize_t count, Py_ssize_t row, PyObject *record) {
    Py_ssize_t cursor = 0, found = 0;
    for (field *f = fields; f < fields + count; f++) {
        PyObject *value = value_of(record, f->label, &cursor);
        if (!value && PyErr_Occurred()) return -1;
        found += value != NULL;
        f->column.found += value != NULL;
        value = value ? value : Py_None;
        Py_INCREF(value);
        bool added = add_value(&f->column, row, value);
        Py_DECREF(value);
        if (!added) return -1;
    }
    return found;
}

static PyObject *gather_fields(PyObject *records, Py_ssize_t rows, field *fields, Py_ssize_t count) {
    for (Py_ssize_t row = 0; row < rows; row++) {
        PyObject *record = Py_XNewRef(PyList_GetItem(records, row)); /* a key's comparison may change the list */
        bool is_covered =
            record && PyDict_CheckExact(record) && add_record(fields, count, row, record) == PyDict_Size(record);
        Py_XDECREF(record);
        if (!is_covered) return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        const column *c = &fields[i].column;
        PyObject *pair = Py_BuildValue("(NO)", finish(c), c->found < rows ? Py_True : Py_False);
        if (!pair || PyList_SetItem(list, i, pair) != 0) Py_CLEAR(list);
    }
    return list;
}

PyObject *td_python_gather_fields(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *records, *labels, *wanted, *nan_is_null;
    if (!PyArg_ParseTuple(args, "O!O!O!O!", &PyList_Type, &records, &PyTuple_Type, &labels, &PyTuple_Type, &wanted,
                          &PyTuple_Type, &nan_is_null))
        return NULL;
    Py_ssize_t rows = PyList_Size(records), count = PyTuple_Size(labels);
    if (PyTuple_Size(wanted) != count || PyTuple_Size(nan_is_null) != count)
        return PyErr_Format(PyExc_ValueError, "each label needs its flags");
    field *fields = PyMem_Calloc((size_t)count, sizeof *fields);
    if (!fields) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        fields[i] = (field){PyTuple_GetItem(labels, i), {rows, .is_given_up = PyTuple_GetItem(wanted, i) != Py_True}};
        fields[i].column.nan_is_null = PyTuple_GetItem(nan_is_null, i) == Py_True;
        fields[i].column.shares_texts = rows >= MANY_RECORDS;
    }
    PyObject *list = gather_fields(records, rows, fields, count);
    for (Py_ssize_t i = 0; i < count; i++) release(&fields[i].column);
    PyMem_Free(fields);
    return list;
}
