#include "clients/python/native/outputs.h"

#include "clients/python/native/numpy.h"
#include "clients/python/native/text.h"
#include "core/embed/keep.h"
#include "core/tensor/ragged.h"

static const char kept_capsule[] = "tensord.kept";

static void release_kept(PyObject *capsule) {
    td_kept_release(PyCapsule_GetPointer(capsule, kept_capsule));
}

/* Takes over the tuple of arguments, which may be NULL after an exception. */
static PyObject *call_in_module(const char *module_name, const char *name, PyObject *arguments) {
    PyObject *module = arguments ? PyImport_ImportModule(module_name) : NULL;
    PyObject *result = module ? PyObject_CallMethod(module, name, "O", arguments) : NULL;
    Py_DecRef(module);
    Py_DecRef(arguments);
    return result;
}

static PyObject *lent_array(td_python_call *call, const td_tensor *tensor, PyObject *shape) {
    td_kept *kept;
    td_status status = td_run_keep(&call->run, tensor->data, td_tensor_bytes(tensor), &kept);
    if (status != TD_OK) return td_python_fail(call, status);
    PyObject *owner = PyCapsule_New(kept, kept_capsule, release_kept);
    if (!owner) {
        td_kept_release(kept);
        return NULL;
    }
    PyObject *address = PyLong_FromVoidPtr(td_kept_data(kept));
    PyObject *arguments = Py_BuildValue("(OONN)", td_numpy.dtypes[tensor->dtype], shape, address, owner);
    return call_in_module("tensord._engine.native", "lent_array", arguments);
}

static bool fill_strings(PyObject **items, const td_tensor *tensor) {
    const td_string *strings = tensor->data;
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++) {
        PyObject *item = td_python_str_or_bytes(strings[i]);
        if (!item) return false;
        Py_DecRef(items[i]);
        items[i] = item;
    }
    return true;
}

static PyObject *copied_array(td_python_call *call, const td_tensor *tensor, PyObject *shape) {
    /* Repeated strings can show far more text than the run holds. */
    td_status status = td_arena_charge_bytes(&call->run.arena, td_text_bytes(tensor), &call->run.err);
    if (status != TD_OK) return td_python_fail(call, status);
    PyObject *array = PyObject_CallFunctionObjArgs(td_numpy.empty, shape, td_numpy.dtypes[tensor->dtype], NULL);
    const td_numpy_view *view;
    PyObject *owner = array ? td_numpy_view_of(array, &view) : NULL;
    size_t size = td_tensor_bytes(tensor);
    if (!owner || (tensor->dtype == TD_STRING && !fill_strings(view->data, tensor)))
        Py_CLEAR(array);
    else if (tensor->dtype != TD_STRING && size)
        memcpy(view->data, tensor->data, size);
    Py_DecRef(owner);
    return array;
}

static PyObject *shape_of(const td_tensor *tensor) {
    PyObject *shape = PyTuple_New(tensor->rank);
    for (int axis = 0; shape && axis < tensor->rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(tensor->shape[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0) Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *array_of(td_python_call *call, const td_tensor *tensor) {
    PyObject *shape = shape_of(tensor);
    if (!shape) return NULL;
    bool is_lent = tensor->dtype != TD_STRING && td_tensor_bytes(tensor) >= TD_KEPT_BLOCK_FROM;
    PyObject *array = is_lent ? lent_array(call, tensor, shape) : copied_array(call, tensor, shape);
    Py_DecRef(shape);
    if (!array || tensor->dtype != TD_BFLOAT16) return array;
    return call_in_module("tensord._values.bfloat16", "from_bits", Py_BuildValue("(N)", array));
}

static PyObject *ragged_of(td_python_call *call, const td_tensor *tensor) {
    td_tensor rows = *tensor, lengths = {0};
    rows.ragged = false;
    td_status status = td_lengths_of(tensor, &lengths, &call->run.arena, &call->run.err);
    if (status != TD_OK) return td_python_fail(call, status);
    PyObject *values = array_of(call, &rows);
    if (!values) return NULL;
    return call_in_module("tensord.ragged", "Ragged", Py_BuildValue("(NN)", values, array_of(call, &lengths)));
}

static bool add_output(td_python_call *call, PyObject *dict, const td_value *output) {
    PyObject *value = output->tensor.ragged ? ragged_of(call, &output->tensor) : array_of(call, &output->tensor);
    PyObject *name = value ? PyUnicode_FromStringAndSize(output->name.bytes, (Py_ssize_t)output->name.size) : NULL;
    bool added = name && PyDict_SetItem(dict, name, value) == 0;
    Py_DecRef(name);
    Py_DecRef(value);
    return added;
}

PyObject *td_python_tensors(td_python_call *call) {
    td_values outputs = call->run.result.outputs;
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < outputs.count; i++)
        if (!add_output(call, dict, &outputs.items[i])) Py_CLEAR(dict);
    return dict;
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

/* It owns a zeroed struct, and releases it unless a consumer has moved it out. */
static PyObject *new_capsule(size_t size, const char *name, PyCapsule_Destructor release) {
    void *zeroed = calloc(1, size);
    PyObject *capsule = zeroed ? PyCapsule_New(zeroed, name, release) : PyErr_NoMemory();
    if (!capsule) free(zeroed);
    return capsule;
}

static PyObject *new_capsules(void) {
    return Py_BuildValue("(NN)", new_capsule(sizeof(struct ArrowSchema), TD_SCHEMA_CAPSULE, release_schema),
                         new_capsule(sizeof(struct ArrowArray), TD_ARRAY_CAPSULE, release_array));
}

PyObject *td_python_arrow(td_python_call *call) {
    PyObject *pair = new_capsules();
    if (!pair) return NULL;
    struct ArrowSchema *schema = PyCapsule_GetPointer(PyTuple_GetItem(pair, 0), TD_SCHEMA_CAPSULE);
    struct ArrowArray *array = PyCapsule_GetPointer(PyTuple_GetItem(pair, 1), TD_ARRAY_CAPSULE);
    td_python_release_gil(call);
    td_status status = td_run_to_arrow(&call->run, schema, array);
    td_python_take_gil(call);
    if (status == TD_OK) return pair;
    Py_DecRef(pair);
    return td_python_fail(call, status);
}

/* https://arrow.apache.org/docs/format/CStreamInterface.html */
typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, struct ArrowSchema *);
    int (*get_next)(struct arrow_stream *, struct ArrowArray *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
} arrow_stream;

static bool take_only_batch(arrow_stream *stream, struct ArrowSchema *schema, struct ArrowArray *batch) {
    if (!stream->release || stream->get_schema(stream, schema) != 0) return false;
    struct ArrowArray second = {0};
    if (stream->get_next(stream, batch) != 0 || !batch->release || stream->get_next(stream, &second) != 0) return false;
    if (!second.release) return true;
    second.release(&second);
    return false;
}

PyObject *td_python_only_batch(PyObject *Py_UNUSED(module), PyObject *capsule) {
    arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    PyObject *pair = stream ? new_capsules() : NULL;
    if (!pair) return NULL;
    struct ArrowSchema *schema = PyCapsule_GetPointer(PyTuple_GetItem(pair, 0), TD_SCHEMA_CAPSULE);
    struct ArrowArray *batch = PyCapsule_GetPointer(PyTuple_GetItem(pair, 1), TD_ARRAY_CAPSULE);
    if (take_only_batch(stream, schema, batch)) return pair;
    Py_DecRef(pair);
    return Py_NewRef(Py_None);
}
