/* The engine's side of a back-fill. _native.pyi describes each function. */
#pragma once

#include <Python.h>

PyObject *td_python_open_text(PyObject *module, PyObject *args);
PyObject *td_python_cut_text(PyObject *module, PyObject *args);
PyObject *td_python_survey(PyObject *module, PyObject *args);
PyObject *td_python_backfill_text(PyObject *module, PyObject *args);

PyObject *td_python_may_read(PyObject *module, PyObject *args);
PyObject *td_python_backfill_batch(PyObject *module, PyObject *args);
