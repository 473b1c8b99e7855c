/* CSV text to an Arrow batch, through the server's own reader. */
#pragma once

#include <Python.h>

PyObject *td_python_transform_csv(PyObject *module, PyObject *args);
