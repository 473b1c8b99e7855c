/* The commonest of Python's values as JSON, in the very text that _values/json_text.py gives them. */
#pragma once

#include <Python.h>

/* _native.pyi describes it. */
PyObject *td_python_json_text(PyObject *module, PyObject *const *args, Py_ssize_t count);
