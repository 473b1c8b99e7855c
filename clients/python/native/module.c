/* tensord._native. Only tensord._engine calls it, and _native.pyi describes each function. */
#include "clients/python/native/backfill.h"
#include "clients/python/native/gather.h"
#include "clients/python/native/inputs.h"
#include "clients/python/native/json_text.h"
#include "clients/python/native/numpy.h"
#include "clients/python/native/outputs.h"
#include "clients/python/native/row_json.h"
#include "clients/python/native/wire_strings.h"
#include "core/describe/op_list.h"
#include "core/job/mixed_body.h"
#include "core/memory/machine.h"
#include "core/rows/arrow/read.h"
#include "core/rows/csv/table.h"

static void release_loaded(PyObject *capsule) {
    td_loaded_release(PyCapsule_GetPointer(capsule, TD_LOADED_CAPSULE));
}

static PyObject *wrap_loaded(td_loaded *loaded) {
    PyObject *capsule = PyCapsule_New(loaded, TD_LOADED_CAPSULE, release_loaded);
    if (!capsule) td_loaded_release(loaded);
    return capsule;
}

static PyObject *load(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *path;
    if (!PyArg_ParseTuple(args, "y", &path)) return NULL;
    td_loaded *loaded;
    td_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    td_status status = td_loaded_from_path(path, &loaded, &err);
    PyEval_RestoreThread(thread);
    return status == TD_OK ? wrap_loaded(loaded) : td_python_raise(&err);
}

static bool read_named_file(PyObject *pair, td_named_file *file) {
    return PyArg_Parse(pair, "(O&O&)", td_python_convert_bytes, &file->name, td_python_convert_bytes, &file->content);
}

static PyObject *load_pairs(PyObject *pairs, td_named_file *files, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!read_named_file(PyTuple_GetItem(pairs, (Py_ssize_t)i), &files[i])) return NULL;
    td_loaded *loaded;
    td_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    td_status status = td_loaded_from_files(files, count, &loaded, &err);
    PyEval_RestoreThread(thread);
    return status == TD_OK ? wrap_loaded(loaded) : td_python_raise(&err);
}

static PyObject *load_files(PyObject *Py_UNUSED(module), PyObject *pairs) {
    size_t count = (size_t)PyTuple_Size(pairs);
    td_named_file *files = PyMem_Calloc(count, sizeof *files);
    PyObject *capsule = files ? load_pairs(pairs, files, count) : PyErr_NoMemory();
    PyMem_Free(files);
    return capsule;
}

static PyObject *narrow_to(const td_loaded *whole, PyObject *tuple, td_string *labels, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "O&", td_python_convert_bytes, &labels[i])) return NULL;
    td_loaded *loaded;
    td_error err = {0};
    return td_loaded_narrow(whole, labels, count, &loaded, &err) == TD_OK ? wrap_loaded(loaded) : td_python_raise(&err);
}

static PyObject *narrow(PyObject *Py_UNUSED(module), PyObject *args) {
    const td_loaded *whole;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O!", td_python_convert_loaded, &whole, &PyTuple_Type, &tuple)) return NULL;
    size_t count = (size_t)PyTuple_Size(tuple);
    td_string *labels = PyMem_Calloc(count, sizeof *labels);
    PyObject *capsule = labels ? narrow_to(whole, tuple, labels, count) : PyErr_NoMemory();
    PyMem_Free(labels);
    return capsule;
}

static PyObject *bytes_of(td_string text) {
    return PyBytes_FromStringAndSize(text.bytes, (Py_ssize_t)text.size);
}

static PyObject *files_of(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const td_loaded *loaded = PyCapsule_GetPointer(capsule, TD_LOADED_CAPSULE);
    if (!loaded) return NULL;
    const td_folder *folder = &td_loaded_stored(loaded)->files;
    PyObject *list = PyList_New((Py_ssize_t)folder->file_count);
    for (size_t i = 0; list && i < folder->file_count; i++) {
        PyObject *pair = Py_BuildValue("(NN)", bytes_of(folder->files[i].name), bytes_of(folder->files[i].content));
        if (!pair || PyList_SetItem(list, (Py_ssize_t)i, pair) != 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const td_loaded *loaded = PyCapsule_GetPointer(capsule, TD_LOADED_CAPSULE);
    return loaded ? bytes_of(td_loaded_description(loaded)) : NULL;
}

static PyObject *joined(const td_output *out) {
    PyObject *whole = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)td_output_size(out));
    if (whole) td_output_join(out, PyBytes_AsString(whole));
    return whole;
}

static PyObject *operators(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    td_python_call call;
    td_python_start(&call, NULL);
    td_output out = {.arena = &call.run.arena, .err = &call.run.err};
    td_write_op_list(&out);
    td_status status = td_output_finish(&out);
    PyObject *text = status == TD_OK ? joined(&out) : td_python_fail(&call, status);
    td_run_end(&call.run);
    return text;
}

/* A run's inputs. Any of the kinds may be absent. */
typedef struct {
    PyObject *arrays;
    td_string json;
    int is_table;
    td_string csv;
    const struct ArrowSchema *schema;
    const struct ArrowArray *batch;
} given_inputs;

/* As _native.pyi describes them. */
typedef struct {
    int transforms;
    long long first_record;
    PyObject *rejected; /* a list, or None */
} run_options;

static td_status read_and_execute(td_run *run, const given_inputs *given, run_options options) {
    td_job *job = &run->job;
    job->inputs.options.first_record = options.first_record;
    job->inputs.options.ignores_extra_fields = options.transforms;
    job->inputs.options.needs_utf8_outputs = options.transforms && options.rejected != Py_None;
    if (options.rejected != Py_None) TD_TRY(td_job_skip_bad_records(job));
    if (given->arrays) TD_TRY(td_read_mixed_body(job, given->json, given->is_table));
    if (given->csv.bytes) TD_TRY(td_read_csv_table(&job->inputs, given->csv, ','));
    if (given->batch) TD_TRY(td_read_arrow(&job->inputs, given->schema, given->batch));
    return td_run_execute(run);
}

static td_status add_rejections(td_run *run, PyObject *list) {
    td_output out = {.arena = &run->arena, .err = &run->err};
    td_write_rejections(&out, run->result.rejections);
    TD_TRY(td_output_finish(&out));
    PyObject *json = PyImport_ImportModule("json");
    PyObject *found = json ? PyObject_CallMethod(json, "loads", "N", joined(&out)) : NULL;
    bool added = found && PyList_SetSlice(list, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, found) == 0;
    Py_DecRef(found);
    Py_DecRef(json);
    return added ? TD_OK : TD_PYTHON_RAISED;
}

static PyObject *run_given(const td_loaded *loaded, const given_inputs *given, run_options options) {
    td_python_call call;
    td_python_start(&call, loaded);
    td_status status = given->arrays ? td_python_add_arrays(&call.run.job, given->arrays) : TD_OK;
    if (status == TD_OK) {
        td_python_release_gil(&call);
        status = read_and_execute(&call.run, given, options);
        td_python_take_gil(&call);
    }
    if (status == TD_OK && !call.interrupted && call.run.result.rejections.count)
        status = add_rejections(&call.run, options.rejected);
    PyObject *outputs;
    if (status != TD_OK || call.interrupted)
        outputs = td_python_fail(&call, status);
    else
        outputs = options.transforms ? td_python_arrow(&call) : td_python_tensors(&call);
    td_run_end(&call.run);
    return outputs;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *pipeline;
    given_inputs given = {0};
    run_options options = {.rejected = Py_None};
    if (!PyArg_ParseTuple(args, "OO!O&p|pLO", &pipeline, &PyList_Type, &given.arrays, td_python_convert_bytes,
                          &given.json, &given.is_table, &options.transforms, &options.first_record, &options.rejected))
        return NULL;
    const td_loaded *loaded = pipeline == Py_None ? NULL : PyCapsule_GetPointer(pipeline, TD_LOADED_CAPSULE);
    return PyErr_Occurred() ? NULL : run_given(loaded, &given, options);
}

static PyObject *usable_cores(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return PyLong_FromUnsignedLongLong(td_usable_resources().cpus);
}

static PyObject *has_fixed_outputs(PyObject *Py_UNUSED(module), PyObject *pipeline) {
    const td_loaded *loaded = PyCapsule_GetPointer(pipeline, TD_LOADED_CAPSULE);
    if (!loaded) return NULL;
    const td_values outputs = td_loaded_stored(loaded)->pipeline.outputs;
    bool are_fixed = true;
    for (size_t i = 0; i < outputs.count; i++) {
        const td_tensor *type = &outputs.items[i].tensor;
        are_fixed &= type->rank >= 0;
        for (int axis = 1; axis < type->rank; axis++) are_fixed &= type->shape[axis] >= 0;
    }
    return PyBool_FromLong(are_fixed);
}

static PyObject *run_csv(PyObject *Py_UNUSED(module), PyObject *args) {
    const td_loaded *loaded;
    given_inputs given = {0};
    run_options options = {0};
    if (!PyArg_ParseTuple(args, "O&O&O", td_python_convert_loaded, &loaded, td_python_convert_bytes, &given.csv,
                          &options.rejected))
        return NULL;
    return run_given(loaded, &given, options);
}

static PyObject *run_plain(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "run_plain takes 2 arguments");
    const td_loaded *loaded;
    if (!td_python_convert_loaded(args[0], &loaded)) return NULL;
    PyObject *columns = args[1];
    if (!PyDict_CheckExact(columns)) return Py_NewRef(Py_None);

    td_python_call call;
    td_python_start(&call, loaded);
    td_status status = td_python_add_plain_columns(&call.run.job, columns);
    if (status == TD_OK) {
        td_python_release_gil(&call);
        status = td_run_execute(&call.run);
        td_python_take_gil(&call);
    } else {
        PyErr_Clear();
    }
    PyObject *outputs = NULL;
    if (!call.interrupted) outputs = status == TD_OK ? td_python_tensors(&call) : Py_NewRef(Py_None);
    td_run_end(&call.run);
    return outputs;
}

static PyObject *run_arrow(PyObject *Py_UNUSED(module), PyObject *args) {
    const td_loaded *loaded;
    PyObject *schema, *batch;
    run_options options;
    if (!PyArg_ParseTuple(args, "O&OOpLO", td_python_convert_loaded, &loaded, &schema, &batch, &options.transforms,
                          &options.first_record, &options.rejected))
        return NULL;
    given_inputs given = {0};
    given.schema = PyCapsule_GetPointer(schema, TD_SCHEMA_CAPSULE);
    if (given.schema) given.batch = PyCapsule_GetPointer(batch, TD_ARRAY_CAPSULE);
    if (!given.batch) return NULL;
    if (given.schema->release && given.batch->release) return run_given(loaded, &given, options);
    return PyErr_Format(PyExc_ValueError, "the Arrow batch has been released");
}

static PyMethodDef functions[] = {
    {"load", load, METH_VARARGS},
    {"load_files", load_files, METH_VARARGS},
    {"narrow", narrow, METH_VARARGS},
    {"files_of", files_of, METH_O},
    {"describe", describe, METH_O},
    {"operators", operators, METH_NOARGS},
    {"run", run, METH_VARARGS},
    {"usable_cores", usable_cores, METH_NOARGS},
    {"has_fixed_outputs", has_fixed_outputs, METH_O},
    {"run_csv", run_csv, METH_VARARGS},
    {"run_plain", (PyCFunction)(void (*)(void))run_plain, METH_FASTCALL},
    {"run_arrow", run_arrow, METH_VARARGS},
    {"gather_items", td_python_gather_items, METH_VARARGS},
    {"gather_fields", td_python_gather_fields, METH_VARARGS},
    {"json_text", (PyCFunction)(void (*)(void))td_python_json_text, METH_FASTCALL},
    {"pack_strings", td_python_pack_strings, METH_O},
    {"unpack_strings", td_python_unpack_strings, METH_VARARGS},
    {"only_batch", td_python_only_batch, METH_O},
    {"open_text", td_python_open_text, METH_VARARGS},
    {"cut_text", td_python_cut_text, METH_VARARGS},
    {"survey", td_python_survey, METH_VARARGS},
    {"backfill_text", td_python_backfill_text, METH_VARARGS},
    {"backfill_batch", td_python_backfill_batch, METH_VARARGS},
    {"json_rows", td_python_json_rows, METH_VARARGS},
    {"may_read", td_python_may_read, METH_VARARGS},
    {NULL},
};

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "tensord._native", .m_methods = functions};
    return td_numpy_import() ? PyModuleDef_Init(&module) : NULL;
}
