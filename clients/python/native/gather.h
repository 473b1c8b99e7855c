/* Loops over Python's values that tensord._values would otherwise make itself. They move values, and give them no
 * meaning. _native.pyi describes each. */
#pragma once

#include <Python.h>

PyObject *td_python_gather_items(PyObject *module, PyObject *args);
PyObject *td_python_gather_fields(PyObject *module, PyObject *args);
