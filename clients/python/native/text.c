#include "clients/python/native/text.h"

/* Room for a tensor's strings, whose objects the run holds. */
static td_status start_strings(td_job *job, td_tensor *tensor, td_python_held **held) {
    tensor->dtype = TD_STRING;
    TD_TRY(td_tensor_alloc(tensor, job->arena, job->err));
    *held = td_python_start_holding(job, td_tensor_count(tensor));
    return *held ? TD_OK : td_failure(job->err);
}

static inline td_status borrow(PyObject *object, td_text_objects allowed, td_python_held *held, td_string *string) {
    bool is_str = PyUnicode_CheckExact(object);
    if (!is_str && allowed == TD_EXACT_STR) return TD_PYTHON_NOT_PLAIN;
    Py_ssize_t size = 0;
    char *bytes = NULL;
    if (!is_str && PyBytes_Check(object))
        PyBytes_AsStringAndSize(object, &bytes, &size);
    else
        bytes = (char *)PyUnicode_AsUTF8AndSize(object, &size);
    if (!bytes) return TD_PYTHON_RAISED;
    td_python_hold(held, object);
    *string = (td_string){bytes, (size_t)size};
    return TD_OK;
}

td_status td_python_borrow_items(td_job *job, PyObject *const *items, td_text_objects allowed, td_tensor *tensor) {
    td_python_held *held;
    TD_TRY(start_strings(job, tensor, &held));
    td_string *strings = tensor->data;
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++)
        TD_TRY(borrow(items[i] ? items[i] : Py_None, allowed, held, &strings[i]));
    return TD_OK;
}

td_status td_python_borrow_list(td_job *job, PyObject *list, td_tensor *tensor) {
    td_python_held *held;
    TD_TRY(start_strings(job, tensor, &held));
    td_string *strings = tensor->data;
    for (Py_ssize_t i = 0; i < tensor->shape[0]; i++) {
        PyObject *item = PyList_GetItem(list, i);
        TD_TRY(item ? borrow(item, TD_EXACT_STR, held, &strings[i]) : TD_PYTHON_RAISED);
    }
    return TD_OK;
}

/* An array's items need not be aligned. */
static uint32_t code_point_at(const char *item, size_t index) {
    uint32_t code_point;
    memcpy(&code_point, item + index * sizeof code_point, sizeof code_point);
    return code_point;
}

/* Writes at most four bytes for each code point. Returns their end, or NULL for one that UTF-8 cannot hold. */
static char *encode_item(char *out, const char *item, size_t length) {
    while (length >= 2 && (code_point_at(item, length - 1) | code_point_at(item, length - 2)) == 0) length -= 2;
    if (length && code_point_at(item, length - 1) == 0) length--;

    uint32_t all_bits = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t code_point = code_point_at(item, i);
        all_bits |= code_point;
        out[i] = (char)code_point;
    }
    if (all_bits < 0x80) return out + length;

    for (size_t i = 0; i < length; i++) {
        size_t size = td_utf8_encode(out, code_point_at(item, i));
        if (!size) return NULL;
        out += size;
    }
    return out;
}

td_status td_python_encode_unicode(td_job *job, const char *items, size_t item_size, td_tensor *tensor) {
    tensor->dtype = TD_STRING;
    TD_TRY(td_tensor_alloc(tensor, job->arena, job->err));
    char *text = td_arena_alloc_text(job->arena, td_tensor_size_if(tensor, item_size), job->err);
    if (!text) return td_failure(job->err);
    td_string *strings = tensor->data;
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++) {
        char *end = encode_item(text, items + i * item_size, item_size / sizeof(uint32_t));
        if (!end) return TD_PYTHON_NOT_PLAIN;
        strings[i] = td_span(text, end);
        text = end;
    }
    return TD_OK;
}

PyObject *td_python_str_or_bytes(td_string text) {
    PyObject *decoded = PyUnicode_DecodeUTF8(text.bytes, (Py_ssize_t)text.size, NULL);
    if (decoded || !PyErr_ExceptionMatches(PyExc_UnicodeDecodeError)) return decoded;
    PyErr_Clear();
    return PyBytes_FromStringAndSize(text.bytes, (Py_ssize_t)text.size);
}
