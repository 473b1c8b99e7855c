#include "clients/python/native/outputs.h"

#include "core/arrow/write.h"
#include "core/embed/keep.h"
#include "core/io/flat.h"

static const char kept_capsule[] = "tensord.kept";

static void release_kept(PyObject *capsule) {
    td_kept_release(PyCapsule_GetPointer(capsule, kept_capsule));
}

static PyObject *kept_numbers(td_python_call *call, const td_tensor *tensor) {
    td_kept *kept;
    td_status status = td_run_keep(&call->run, tensor->data, td_tensor_bytes(tensor), &kept);
    if (status != TD_OK) return td_python_fail(call, status);
    PyObject *owner = PyCapsule_New(kept, kept_capsule, release_kept);
    if (owner) return Py_BuildValue("(NN)", PyLong_FromVoidPtr(td_kept_data(kept)), owner);
    td_kept_release(kept);
    return NULL;
}

static PyObject *str_or_bytes(td_string text) {
    PyObject *decoded = PyUnicode_DecodeUTF8(text.bytes, (Py_ssize_t)text.size, NULL);
    if (decoded || !PyErr_ExceptionMatches(PyExc_UnicodeDecodeError)) return decoded;
    PyErr_Clear();
    return PyBytes_FromStringAndSize(text.bytes, (Py_ssize_t)text.size);
}

static PyObject *string_list(td_python_call *call, const td_tensor *tensor) {
    /* Repeated strings can show far more text than the run holds. */
    td_status status = td_arena_charge_bytes(&call->run.arena, td_text_bytes(tensor), &call->run.err);
    if (status != TD_OK) return td_python_fail(call, status);
    const td_string *strings = tensor->data;
    Py_ssize_t count = (Py_ssize_t)td_tensor_count(tensor);
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *item = str_or_bytes(strings[i]);
        if (!item || PyList_SetItem(list, i, item) != 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *shape_of(const td_tensor *tensor) {
    PyObject *shape = PyTuple_New(tensor->rank);
    for (int axis = 0; shape && axis < tensor->rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(tensor->shape[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0) Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *entry_of(td_python_call *call, const td_value *output) {
    const td_tensor *tensor = &output->tensor;
    PyObject *data = tensor->dtype == TD_STRING ? string_list(call, tensor) : kept_numbers(call, tensor);
    if (!data) return NULL;
    return Py_BuildValue("(s#sNN)", output->name.bytes, (Py_ssize_t)output->name.size, td_dtype_name(tensor->dtype),
                         shape_of(tensor), data);
}

PyObject *td_python_tensors(td_python_call *call) {
    td_values outputs = call->run.result.outputs;
    td_status status = td_split_ragged_values(&outputs, &call->run.arena, &call->run.err);
    if (status != TD_OK) return td_python_fail(call, status);
    PyObject *list = PyList_New((Py_ssize_t)outputs.count);
    for (size_t i = 0; list && i < outputs.count; i++) {
        PyObject *entry = entry_of(call, &outputs.items[i]);
        if (!entry || PyList_SetItem(list, (Py_ssize_t)i, entry) != 0) Py_CLEAR(list);
    }
    return list;
}

static void release_schema(PyObject *capsule) {
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, TD_SCHEMA_CAPSULE);
    if (schema->release) schema->release(schema);
    free(schema);
}

static void release_array(PyObject *capsule) {
    struct ArrowArray *array = PyCapsule_GetPointer(capsule, TD_ARRAY_CAPSULE);
    if (array->release) array->release(array);
    free(array);
}

static PyObject *new_capsule(size_t size, const char *name, PyCapsule_Destructor release) {
    void *zeroed = calloc(1, size);
    PyObject *capsule = zeroed ? PyCapsule_New(zeroed, name, release) : PyErr_NoMemory();
    if (!capsule) free(zeroed);
    return capsule;
}

PyObject *td_python_new_schema(void) {
    return new_capsule(sizeof(struct ArrowSchema), TD_SCHEMA_CAPSULE, release_schema);
}

PyObject *td_python_new_array(void) {
    return new_capsule(sizeof(struct ArrowArray), TD_ARRAY_CAPSULE, release_array);
}

PyObject *td_python_arrow(td_python_call *call) {
    PyObject *pair = Py_BuildValue("(NN)", td_python_new_schema(), td_python_new_array());
    if (!pair) return NULL;
    struct ArrowSchema *schema = PyCapsule_GetPointer(PyTuple_GetItem(pair, 0), TD_SCHEMA_CAPSULE);
    struct ArrowArray *array = PyCapsule_GetPointer(PyTuple_GetItem(pair, 1), TD_ARRAY_CAPSULE);
    td_python_release_gil(call);
    td_status status = td_write_arrow(&call->run, schema, array);
    td_python_take_gil(call);
    if (status == TD_OK) return pair;
    Py_DecRef(pair);
    return td_python_fail(call, status);
}
