/* Changes to the rows, or sequences, whose flag is set. Each makes `tensor` a copy, unless no flag is. */
#pragma once

#include "core/tensor/tensor.h"

td_status td_drop_rows(td_tensor *tensor, const bool *flags, td_arena *arena, td_error *err);
/* Puts the row `stand_in` in the place of each. */
td_status td_replace_rows(td_tensor *tensor, const bool *flags, int64_t stand_in, td_arena *arena, td_error *err);

/* Where a row, or sequence, starts on the first axis of the data. */
static inline int64_t td_row_start(const td_tensor *tensor, int64_t row) {
    return tensor->ragged ? tensor->offsets[row] : row;
}
