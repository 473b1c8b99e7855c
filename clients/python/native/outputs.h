/* An executed run's outputs as Python's objects, which outlive it. Each returns NULL after raising an exception. */
#pragma once

#include "clients/python/native/call.h"

/* A list of (name, dtype, shape, data). A ragged output is followed by NAME.lengths. The data of strings is a list,
 * and that of numbers is (address, owner). */
PyObject *td_python_tensors(td_python_call *call);

/* The two capsules of Arrow's PyCapsule interface: a schema and a struct array. */
PyObject *td_python_arrow(td_python_call *call);

/* A capsule that owns a zeroed struct, and releases it unless a consumer has moved it out. */
PyObject *td_python_new_schema(void);
PyObject *td_python_new_array(void);

#define TD_SCHEMA_CAPSULE "arrow_schema"
#define TD_ARRAY_CAPSULE "arrow_array"
