/* NumPy's arrays as a job's inputs. */
#pragma once

#include "clients/python/native/call.h"

/* `arrays` lists each array as (name, values, nulls or None), in C order and in the machine's byte order. An object
 * array holds str and bytes, and one of two-byte voids is bfloat16. Names and numbers are borrowed, so the list must
 * outlast the run. A failure is in job->err, or is Python's exception. */
td_status td_python_add_arrays(td_job *job, PyObject *arrays);

/* `columns` is a caller's own dict for a stored pipeline, which may change once this returns. It fails, with no message
 * to show, unless each column is plain: an array of numbers, times or str, or a list of str. */
td_status td_python_add_plain_columns(td_job *job, PyObject *columns);
