/* What the binary formats share: raw elements, and ragged tensors as NAME with NAME.lengths or NAME.offsets. */
#pragma once

#include "core/io/values.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the binary formats are read and written in place");

/* Gives a tensor, whose dtype and shape are set, the little-endian elements in `bytes`: in place if they are aligned.
 * Their size must fit exactly; `what` names the tensor in messages. */
td_status td_adopt_bytes(td_tensor *tensor, td_string bytes, const char *what, const td_place *place, td_arena *arena,
                         td_error *err);

/* NAME, for NAME.lengths and NAME.offsets; any other name as it is. */
td_string td_without_ragged_suffix(td_string name);

/* Folds each NAME.lengths and NAME.offsets in a buffer of td_value into NAME. */
td_status td_join_ragged_values(td_buffer *buffer, td_arena *arena, td_error *err);
/* Replaces the values by dense ones, with NAME.lengths after each that was ragged. */
td_status td_split_ragged_values(td_values *values, td_arena *arena, td_error *err);
