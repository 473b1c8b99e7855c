/* Gives a typed tensor its declared dtype. A value means what it would mean in JSON. */
#pragma once

#include "core/rows/values/gaps.h"

/* Replaces the tensor by one of gaps->input's dtype, unless it has that. Floats are rounded; any other change of a
 * value is refused. A value that is missing, as NaN is where no float is due, is marked in `gaps`. */
td_status td_retype(td_tensor *tensor, const td_place *place, td_gaps *gaps);

/* One element as JSON has it. */
typedef struct {
    td_json_kind kind;
    td_string text;
} td_scalar;

enum { TD_SCALAR_ROOM = 176 };

/* May write its text in `room`, which has TD_SCALAR_ROOM bytes. */
typedef td_scalar td_scalar_reader(const void *context, const td_tensor *tensor, size_t index, char *room);

/* td_retype, for elements that only `read` understands. */
td_status td_retype_scalars(td_tensor *tensor, td_scalar_reader *read, const void *context, const td_place *place,
                            td_gaps *gaps);
