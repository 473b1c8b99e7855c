#include "clients/python/native/inputs.h"

#include "clients/python/native/numpy.h"
#include "clients/python/native/text.h"
#include "core/io/binary/npy.h"
#include "core/io/flat.h"

static td_status read_time_scale(PyObject *array, char kind, td_time_scale *times) {
    PyObject *dtype = PyObject_GetAttrString(array, "dtype");
    PyObject *code = dtype ? PyObject_GetAttrString(dtype, "str") : NULL; /* such as <M8[ms] */
    const char *text = code ? PyUnicode_AsUTF8AndSize(code, NULL) : NULL;
    if (text && (strlen(text) < 2 || !td_npy_parse_times(td_str(text + 2), kind, times)))
        PyErr_Format(PyExc_TypeError, "the dtype %s is not supported", text);
    PyObject *metadata = PyErr_Occurred() ? NULL : PyObject_GetAttrString(dtype, "metadata"); /* see _arrays/zoned.py */
    times->is_zoned = metadata && metadata != Py_None && PyMapping_HasKeyString(metadata, "tensord_zoned");
    Py_DecRef(metadata);
    Py_DecRef(code);
    Py_DecRef(dtype);
    return PyErr_Occurred() ? TD_PYTHON_RAISED : TD_OK;
}

static bool find_dtype(char kind, size_t item_size, td_dtype *dtype) {
    for (*dtype = 0; *dtype < TD_DTYPE_COUNT; ++*dtype) {
        char own_kind = (char)(*dtype == TD_BFLOAT16 ? 'V' : td_dtypes[*dtype].numpy_kind);
        if (own_kind == kind && *dtype != TD_STRING && td_dtype_size(*dtype) == item_size) return true;
    }
    return false;
}

static td_status read_array(td_job *job, PyObject *array, const td_numpy_view *view, td_text_objects allowed,
                            td_value *input) {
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
    bool is_flat = td_numpy_is_flat(view);
    if (is_flat && kind == 'O') return td_python_borrow_items(job, view->data, allowed, tensor);
    if (is_flat && kind == 'U') return td_python_encode_unicode(job, view->data, (size_t)view->item_size, tensor);
    if (!is_flat || !find_dtype(kind, (size_t)view->item_size, &tensor->dtype))
        return td_fail(job->err, TD_ERR_DTYPE, place,
                       "%s has a dtype that is not supported; use bool, integers, float16 to float64, or strings",
                       td_place_text(place).text);
    td_string bytes = {view->data, td_tensor_size_if(tensor, (size_t)view->item_size)};
    return td_adopt_bytes(tensor, bytes, "the array", place, job->arena, job->err);
}

static td_status read_name(PyObject *key, td_string *name) {
    Py_ssize_t size = 0;
    name->bytes = PyUnicode_AsUTF8AndSize(key, &size);
    name->size = (size_t)size;
    return name->bytes ? TD_OK : TD_PYTHON_RAISED;
}

static td_status read_nulls(PyObject *nulls, td_value *input) {
    const td_numpy_view *view;
    PyObject *owner = td_numpy_view_of(nulls, &view);
    if (!owner) return TD_PYTHON_RAISED;
    size_t count = 1;
    for (int axis = 0; axis < view->rank; axis++) count *= (size_t)view->shape[axis];
    if (view->kind != 'b' || !td_numpy_is_flat(view) || count != td_tensor_count(&input->tensor))
        PyErr_Format(PyExc_ValueError, "the nulls must be a bool for each value");
    else
        input->nulls = view->data;
    Py_DecRef(owner);
    return PyErr_Occurred() ? TD_PYTHON_RAISED : TD_OK;
}

static td_status add_array(td_job *job, PyObject *entry) {
    PyObject *key, *array, *nulls;
    if (!PyArg_Parse(entry, "(UOO)", &key, &array, &nulls)) return TD_PYTHON_RAISED;
    td_string name;
    TD_TRY(read_name(key, &name));
    td_value *input = td_inputs_add(&job->inputs, name);
    if (!input) return td_failure(job->err);
    const td_numpy_view *view;
    PyObject *owner = td_numpy_view_of(array, &view);
    td_status status = owner ? read_array(job, array, view, TD_ANY_TEXT, input) : TD_PYTHON_RAISED;
    Py_DecRef(owner);
    return status == TD_OK && nulls != Py_None ? read_nulls(nulls, input) : status;
}

td_status td_python_add_arrays(td_job *job, PyObject *arrays) {
    for (Py_ssize_t i = 0; i < PyList_Size(arrays); i++) TD_TRY(add_array(job, PyList_GetItem(arrays, i)));
    return TD_OK;
}

static td_status read_plain_list(td_job *job, PyObject *list, const td_tensor *type, td_tensor *tensor) {
    if (type->dtype != TD_STRING || type->ragged || type->rank != 1) return TD_PYTHON_NOT_PLAIN;
    tensor->rank = 1;
    tensor->shape[0] = PyList_Size(list);
    return td_python_borrow_list(job, list, tensor);
}

static td_status add_plain_column(td_job *job, const td_declaration *declared, PyObject *column) {
    td_value *input = td_inputs_add(&job->inputs, declared->name);
    if (!input) return td_failure(job->err);
    if (PyList_CheckExact(column)) return read_plain_list(job, column, &declared->type, &input->tensor);
    if ((PyObject *)Py_TYPE(column) != td_numpy.ndarray) return TD_PYTHON_NOT_PLAIN;

    const td_numpy_view *view;
    PyObject *owner = td_numpy_view_of(column, &view);
    if (!owner) return TD_PYTHON_RAISED;
    td_status status = view->kind == 'V' ? TD_PYTHON_NOT_PLAIN : read_array(job, column, view, TD_EXACT_STR, input);
    Py_DecRef(owner);
    return status;
}

/* The position of the input that a key names; -1 for one that the pipeline ignores. */
static td_status find_input(td_job *job, PyObject *key, int64_t *position) {
    if (!PyUnicode_CheckExact(key)) return TD_PYTHON_NOT_PLAIN;
    td_place place = {.parent = &td_place_inputs};
    TD_TRY(read_name(key, &place.key));
    TD_TRY(td_inputs_find(&job->inputs, &place, position));
    bool may_split_an_input = *position < 0 && td_without_ragged_suffix(place.key).size != place.key.size;
    return may_split_an_input || *position == TD_SIMILAR_INPUT ? TD_PYTHON_NOT_PLAIN : TD_OK;
}

td_status td_python_add_plain_columns(td_job *job, PyObject *columns) {
    /* No Python code runs in the loop, so the dict stays as it is, and each input comes at most once. */
    const td_stored *stored = job->inputs.stored;
    td_python_held *held = td_python_start_holding(job, stored->input_count);
    if (!held) return td_failure(job->err);
    PyObject *key, *column;
    for (Py_ssize_t next = 0; PyDict_Next(columns, &next, &key, &column);) {
        if (column == Py_None) continue;
        int64_t position;
        TD_TRY(find_input(job, key, &position));
        if (position < 0) continue;
        td_python_hold(held, column);
        TD_TRY(add_plain_column(job, &stored->inputs[position], column));
    }
    return held->count ? TD_OK : TD_PYTHON_NOT_PLAIN;
}
