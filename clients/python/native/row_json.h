/* A batch's rows as the very text that Python's json module gives them. _native.pyi describes the function. */
#pragma once

#include <Python.h>

PyObject *td_python_json_rows(PyObject *module, PyObject *args);
