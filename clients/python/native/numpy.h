/* What the module needs of NumPy, found at run time, so that one build suits every version. */
#pragma once

#include <Python.h>

#include "core/tensor/tensor.h"

/* What the capsule in an array's __array_struct__ holds. The limited API of Python 3.10 has no buffer protocol.
 * https://numpy.org/doc/stable/reference/arrays.interface.html */
typedef struct {
    int two;
    int rank;
    char kind;
    int item_size;
    int flags;
    const Py_intptr_t *shape, *strides;
    void *data;
} td_numpy_view;

/* NumPy loads once in a process and never unloads, so these last. */
typedef struct {
    PyObject *ndarray, *empty;
    PyObject *dtypes[TD_DTYPE_COUNT]; /* object for strings, and uint16 for bfloat16 */
    PyObject *view_name;
} td_numpy_objects;

extern td_numpy_objects td_numpy;

/* False after raising an exception. */
bool td_numpy_import(void);

/* Sets *view, and returns its owner; or NULL after raising an exception. The data lasts as long as the array. */
PyObject *td_numpy_view_of(PyObject *array, const td_numpy_view **view);

/* In C order and in the machine's byte order. */
static inline bool td_numpy_is_flat(const td_numpy_view *view) {
    enum { C_ORDER = 0x1, NATIVE_BYTE_ORDER = 0x200 };
    return view->flags & C_ORDER && view->flags & NATIVE_BYTE_ORDER;
}
