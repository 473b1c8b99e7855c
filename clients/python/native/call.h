/* One run on behalf of Python: it gives up the GIL for the engine's work, and lets Ctrl-C stop that. */
#pragma once

#include <Python.h>

#include "core/embed/run.h"

typedef struct {
    td_run run;
    PyThreadState *thread; /* while the GIL is released; else NULL */
    bool interrupted;      /* a signal's handler has raised an exception */
} td_python_call;

#define TD_LOADED_CAPSULE "tensord.loaded"

/* Failures that leave nothing in the run's error: Python has raised an exception, or a column needs Python's code. */
#define TD_PYTHON_RAISED TD_ERR_INTERNAL
#define TD_PYTHON_NOT_PLAIN TD_ERR_DTYPE

void td_python_start(td_python_call *call, const td_loaded *loaded);
void td_python_release_gil(td_python_call *call);
void td_python_take_gil(td_python_call *call);

/* References that are given up by td_run_end, which therefore needs the GIL. */
typedef struct {
    size_t count;
    PyObject *objects[];
} td_python_held;

/* With room for `most` objects; or NULL, with the cause in job->err. */
td_python_held *td_python_start_holding(td_job *job, size_t most);

static inline void td_python_hold(td_python_held *held, PyObject *object) {
    Py_INCREF(object);
    held->objects[held->count++] = object;
}

/* Raises TensordError, and returns NULL. */
PyObject *td_python_raise(const td_error *err);
/* The same for a stage of a run that failed. An exception that Python has raised meanwhile stands instead. */
PyObject *td_python_fail(td_python_call *call, td_status status);

/* For the format "O&". Formats with # are no use: a module that is built on Python 3.13 fails at them on older ones. */
int td_python_convert_bytes(PyObject *object, td_string *bytes);
/* The same for bytes, or a str as UTF-8. */
int td_python_convert_text(PyObject *object, td_string *text);
int td_python_convert_loaded(PyObject *capsule, const td_loaded **loaded);
