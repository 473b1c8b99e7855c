#include "clients/python/native/inputs.h"

#include "core/io/flat.h"
#include "core/io/npy.h"

/* What the capsule in an array's __array_struct__ holds. The limited API of Python 3.10 has no buffer protocol.
 * https://numpy.org/doc/stable/reference/arrays.interface.html */
typedef struct {
    int two;
    int rank;
    char kind;
    int item_size;
    int flags;
    const Py_intptr_t *shape, *strides;
    void *data;
} array_interface;

enum { C_ORDER = 0x1, NATIVE_BYTE_ORDER = 0x200 };

/* Stands for an exception that Python has raised. */
static const td_status raised = TD_ERR_INTERNAL;

/* The bytes belong to the object. They are NULL if it is not str or bytes. */
static td_string text_of(PyObject *object) {
    Py_ssize_t size = 0;
    char *bytes = NULL;
    if (PyBytes_Check(object))
        PyBytes_AsStringAndSize(object, &bytes, &size);
    else
        bytes = (char *)PyUnicode_AsUTF8AndSize(object, &size);
    return (td_string){bytes, (size_t)size};
}

/* Copies the text, since another thread may replace the array's items during the run. */
static td_status copy_strings(td_job *job, PyObject *const *items, td_tensor *tensor) {
    TD_TRY(td_tensor_alloc(tensor, job->arena, job->err));
    td_string *strings = tensor->data;
    size_t count = td_tensor_count(tensor);
    for (size_t i = 0; i < count; i++) {
        strings[i] = text_of(items[i] ? items[i] : Py_None);
        if (!strings[i].bytes) return raised;
    }
    char *text = td_arena_alloc_text(job->arena, td_text_bytes(tensor), job->err);
    if (!text) return td_failure(job->err);
    for (size_t i = 0; i < count; i++) {
        strings[i].bytes = memcpy(text, strings[i].bytes, strings[i].size);
        text += strings[i].size;
    }
    return TD_OK;
}

static td_status read_time_scale(PyObject *array, char kind, td_time_scale *times) {
    PyObject *dtype = PyObject_GetAttrString(array, "dtype");
    PyObject *code = dtype ? PyObject_GetAttrString(dtype, "str") : NULL; /* such as <M8[ms] */
    const char *text = code ? PyUnicode_AsUTF8AndSize(code, NULL) : NULL;
    if (text && (strlen(text) < 2 || !td_npy_parse_times(td_str(text + 2), kind, times)))
        PyErr_Format(PyExc_TypeError, "the dtype %s is not supported", text);
    Py_DecRef(code);
    Py_DecRef(dtype);
    return PyErr_Occurred() ? raised : TD_OK;
}

static bool find_dtype(char kind, size_t item_size, td_dtype *dtype) {
    if (kind == 'O') {
        *dtype = TD_STRING;
        return true;
    }
    for (*dtype = 0; *dtype < TD_DTYPE_COUNT; ++*dtype) {
        char own_kind = (char)(*dtype == TD_BFLOAT16 ? 'V' : td_dtypes[*dtype].numpy_kind);
        if (*dtype != TD_STRING && own_kind == kind && td_dtype_size(*dtype) == item_size) return true;
    }
    return false;
}

static td_status read_array(td_job *job, PyObject *array, const array_interface *view, td_value *input) {
    td_tensor *tensor = &input->tensor;
    const td_place *place = &input->place;
    if (view->rank > TD_MAX_RANK)
        return td_fail(job->err, TD_ERR_SHAPE, place, "%s has rank %d, and the highest is %d",
                       td_place_text(place).text, view->rank, TD_MAX_RANK);
    tensor->rank = view->rank;
    for (int axis = 0; axis < view->rank; axis++) tensor->shape[axis] = view->shape[axis];

    char kind = view->kind;
    if ((kind == 'M' || kind == 'm') && job->inputs.stored) {
        TD_TRY(read_time_scale(array, kind, &input->times));
        kind = 'i';
    }
    bool is_plain = view->flags & C_ORDER && view->flags & NATIVE_BYTE_ORDER;
    if (!is_plain || !find_dtype(kind, (size_t)view->item_size, &tensor->dtype))
        return td_fail(job->err, TD_ERR_DTYPE, place,
                       "%s has a dtype that is not supported; use bool, integers, float16 to float64, or strings",
                       td_place_text(place).text);
    if (kind == 'O') return copy_strings(job, view->data, tensor);
    td_string bytes = {view->data, td_tensor_size_if(tensor, (size_t)view->item_size)};
    return td_adopt_bytes(tensor, bytes, "the array", place, job->arena, job->err);
}

static td_status add_array(td_job *job, PyObject *key, PyObject *array) {
    td_string name = text_of(key);
    if (!name.bytes) return raised;
    td_value *input = td_inputs_add(&job->inputs, name);
    if (!input) return td_failure(job->err);
    PyObject *capsule = PyObject_GetAttrString(array, "__array_struct__");
    const array_interface *view = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    td_status status = view ? read_array(job, array, view, input) : raised;
    Py_DecRef(capsule);
    return status;
}

td_status td_python_add_arrays(td_job *job, PyObject *arrays) {
    PyObject *key, *array;
    for (Py_ssize_t position = 0; PyDict_Next(arrays, &position, &key, &array);) TD_TRY(add_array(job, key, array));
    return TD_OK;
}
