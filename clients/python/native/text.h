/* Python's and NumPy's text as a tensor's strings. Each function takes a tensor that has its shape, and gives it data.
 * A failure is in job->err, or is Python's exception. */
#pragma once

#include "clients/python/native/call.h"

/* Which objects count as text. A subclass may stand for something else, so only Python code lets one through. */
typedef enum { TD_ANY_TEXT, TD_EXACT_STR } td_text_objects;

/* These borrow the text, and hold each object until the run ends: another thread may replace an item meanwhile. */
td_status td_python_borrow_items(td_job *job, PyObject *const *items, td_text_objects allowed, td_tensor *tensor);
/* The tensor is a vector of the list's length. Only str will do. */
td_status td_python_borrow_list(td_job *job, PyObject *list, td_tensor *tensor);

/* NumPy's dtype U: each item is `item_size` bytes of UTF-32, padded with zeros. */
td_status td_python_encode_unicode(td_job *job, const char *items, size_t item_size, td_tensor *tensor);

/* The other way: a str if the text is UTF-8, and else bytes. NULL after raising an exception. */
PyObject *td_python_str_or_bytes(td_string text);
