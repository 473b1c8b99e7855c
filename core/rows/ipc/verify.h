/* The C Data Interface has no sizes, so its readers trust that an array lies inside its buffers. This makes sure. */
#pragma once

#include "core/rows/ipc/field.h"

/* `sizes` are those of the array's first three buffers. Its children have been verified. */
td_status td_ipc_verify(td_ipc_reader *reader, const td_ipc_field *field, const size_t sizes[3]);
