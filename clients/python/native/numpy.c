#include "clients/python/native/numpy.h"

td_numpy_objects td_numpy;

static bool find_objects(PyObject *numpy) {
    for (td_dtype dtype = 0; dtype < TD_DTYPE_COUNT; dtype++) {
        const char *name = dtype == TD_STRING ? "object" : td_dtype_name(dtype == TD_BFLOAT16 ? TD_UINT16 : dtype);
        td_numpy.dtypes[dtype] = PyObject_CallMethod(numpy, "dtype", "s", name);
        if (!td_numpy.dtypes[dtype]) return false;
    }
    td_numpy.ndarray = PyObject_GetAttrString(numpy, "ndarray");
    if (td_numpy.ndarray) td_numpy.empty = PyObject_GetAttrString(numpy, "empty");
    if (td_numpy.empty) td_numpy.view_name = PyUnicode_InternFromString("__array_struct__");
    return td_numpy.view_name;
}

bool td_numpy_import(void) {
    if (td_numpy.view_name) return true;
    PyObject *numpy = PyImport_ImportModule("numpy");
    bool found = numpy && find_objects(numpy);
    Py_DecRef(numpy);
    return found;
}

PyObject *td_numpy_view_of(PyObject *array, const td_numpy_view **view) {
    PyObject *capsule = PyObject_GetAttr(array, td_numpy.view_name);
    *view = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    if (*view) return capsule;
    Py_DecRef(capsule);
    return NULL;
}
