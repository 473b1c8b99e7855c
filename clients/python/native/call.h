/* One run on behalf of Python: it gives up the GIL for the engine's work, and lets Ctrl-C stop that. */
#pragma once

#include <Python.h>

#include "core/embed/run.h"

typedef struct {
    td_run run;
    PyThreadState *thread; /* while the GIL is released; else NULL */
    bool interrupted;      /* a signal's handler has raised an exception */
} td_python_call;

void td_python_start(td_python_call *call, const td_loaded *loaded);
void td_python_release_gil(td_python_call *call);
void td_python_take_gil(td_python_call *call);

/* Raises TensordError, and returns NULL. */
PyObject *td_python_raise(const td_error *err);
/* The same for a stage of a run that failed. An exception that Python has raised meanwhile stands instead. */
PyObject *td_python_fail(td_python_call *call, td_status status);
