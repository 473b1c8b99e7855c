#include "clients/python/native/csv.h"

#include "clients/python/native/outputs.h"
#include "core/rows/csv/table.h"

PyObject *td_python_transform_csv(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *pipeline;
    const char *text;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "Oy#", &pipeline, &text, &size)) return NULL;
    const td_loaded *loaded = PyCapsule_GetPointer(pipeline, TD_LOADED_CAPSULE);
    if (!loaded) return NULL;

    td_python_call call;
    td_python_start(&call, loaded);
    td_python_release_gil(&call);
    td_status status = td_read_csv_table(&call.run.job.inputs, (td_string){text, (size_t)size}, ',');
    if (status == TD_OK) status = td_run_execute(&call.run);
    td_python_take_gil(&call);
    PyObject *outputs = status == TD_OK && !call.interrupted ? td_python_arrow(&call) : td_python_fail(&call, status);
    td_run_end(&call.run);
    return outputs;
}
