/* An executed run's outputs as Python's objects, which outlive it. Each returns NULL after raising an exception. */
#pragma once

#include "clients/python/native/call.h"

/* A dict by name, of arrays and Ragged. */
PyObject *td_python_tensors(td_python_call *call);

/* The two capsules of Arrow's PyCapsule interface: a schema and a struct array. */
PyObject *td_python_arrow(td_python_call *call);

#define TD_SCHEMA_CAPSULE "arrow_schema"
#define TD_ARRAY_CAPSULE "arrow_array"

/* The same pair of capsules, from a stream. _native.pyi describes it. */
PyObject *td_python_only_batch(PyObject *module, PyObject *capsule);
