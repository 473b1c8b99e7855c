/* What a back-fill learns from one batch of rows, as _native.pyi describes it. Each gives NULL after an exception. */
#pragma once

#include "clients/python/native/call.h"
#include "core/rows/records.h"

/* For an executed run. `separator` is that of its text, if it has one. */
PyObject *td_python_outcome(td_python_call *call, const td_records *records, char separator);

PyObject *td_python_kept_kinds(const td_records *records);
