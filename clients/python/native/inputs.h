/* NumPy's arrays as a job's inputs. */
#pragma once

#include "clients/python/native/call.h"

/* `arrays` is a dict of arrays by name, each in C order and in the machine's byte order. An object array holds str and
 * bytes, and one of two-byte voids is bfloat16. Names and numbers are borrowed, so the dict must outlast the run.
 * A failure is in job->err, or is Python's exception. */
td_status td_python_add_arrays(td_job *job, PyObject *arrays);
