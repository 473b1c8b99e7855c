/* Strings as the Open Inference Protocol's binary tensors hold them: each has its size before it, in four bytes.
 * _native.pyi describes the functions. */
#pragma once

#include <Python.h>

PyObject *td_python_pack_strings(PyObject *module, PyObject *items);
PyObject *td_python_unpack_strings(PyObject *module, PyObject *args);
