#include "clients/python/native/call.h"

#include "api/service/status.h"

/* Whether this is a pool's thread whose results nobody waits for. If so, an exception is set. */
static bool is_abandoned(void) {
    PyObject *threads = PyImport_ImportModule("tensord._engine.threads");
    PyObject *none = threads ? PyObject_CallMethod(threads, "raise_if_abandoned", NULL) : NULL;
    Py_DecRef(threads);
    Py_DecRef(none);
    return !none;
}

static bool is_interrupted(void *context) {
    td_python_call *call = context;
    /* With the GIL held we are reading Python's objects, which a handler could change. */
    if (call->thread && !call->interrupted) {
        td_python_take_gil(call);
        call->interrupted = PyErr_CheckSignals() != 0 || is_abandoned();
        td_python_release_gil(call);
    }
    return call->interrupted;
}

void td_python_start(td_python_call *call, const td_loaded *loaded) {
    call->thread = NULL;
    call->interrupted = false;
    td_run_start(&call->run, loaded, is_interrupted, call);
}

void td_python_release_gil(td_python_call *call) {
    call->thread = PyEval_SaveThread();
}

void td_python_take_gil(td_python_call *call) {
    PyEval_RestoreThread(call->thread);
    call->thread = NULL;
}

static void let_go(void *context) {
    td_python_held *held = context;
    for (size_t i = 0, count = held->count; i < count; i++) Py_DECREF(held->objects[i]);
}

td_python_held *td_python_start_holding(td_job *job, size_t most) {
    uint64_t size = td_size_add(sizeof(td_python_held), td_size_mul(most, sizeof(PyObject *)));
    td_python_held *held = td_arena_alloc(job->arena, size, 1, job->err);
    if (!held) return NULL;
    held->count = 0;
    return td_arena_adopt(job->arena, held, let_go, 0, job->err) == TD_OK ? held : NULL;
}

PyObject *td_python_raise(const td_error *err) {
    PyObject *errors = PyImport_ImportModule("tensord.errors");
    if (!errors) return NULL;
    td_problem problem = td_problem_of(td_failure(err));
    PyObject *error =
        PyObject_CallMethod(errors, "engine_error", "ysyILLL", td_error_message(err).text, problem.code, err->at,
                            problem.status, (long long)err->record, (long long)err->step, (long long)err->line);
    Py_DecRef(errors);
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_DecRef(error);
    return NULL;
}

PyObject *td_python_fail(td_python_call *call, td_status status) {
    if (PyErr_Occurred()) return NULL;
    td_run_explain(&call->run, status);
    return td_python_raise(&call->run.err);
}

int td_python_convert_bytes(PyObject *object, td_string *bytes) {
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(object, &data, &size) != 0) return false;
    *bytes = (td_string){data, (size_t)size};
    return true;
}

int td_python_convert_text(PyObject *object, td_string *text) {
    if (PyBytes_Check(object)) return td_python_convert_bytes(object, text);
    Py_ssize_t size = 0;
    text->bytes = PyUnicode_AsUTF8AndSize(object, &size);
    text->size = (size_t)size;
    return text->bytes != NULL;
}

int td_python_convert_loaded(PyObject *capsule, const td_loaded **loaded) {
    return (*loaded = PyCapsule_GetPointer(capsule, TD_LOADED_CAPSULE)) != NULL;
}
