/* Making ragged views. Messages call the values `name`. */
#pragma once

#include "core/tensor/tensor.h"

/* Sets `ragged`, `batch` and `offsets` of `sequences` from a vector of lengths, and *rows to their sum. */
td_status td_offsets_from_lengths(td_tensor *sequences, int64_t *rows, const td_tensor *lengths, const td_place *place,
                                  td_arena *arena, td_error *err);

/* Split the rows of dense `values` into sequences. `place` is that of the lengths or offsets. */
td_status td_split_by_lengths(td_tensor *values, const char *name, const td_tensor *lengths, const td_place *place,
                              td_arena *arena, td_error *err);
td_status td_split_by_offsets(td_tensor *values, const char *name, const td_tensor *offsets, const td_place *place,
                              td_arena *arena, td_error *err);

/* Leaves a ragged tensor alone, and turns a dense [B,L,...] into B sequences of length L. An empty list is none. */
td_status td_view_as_sequences(td_tensor *tensor, const char *name, const td_place *place, td_arena *arena,
                               td_error *err);

/* The rank as users see it: that of a ragged tensor counts its sequences as an axis. */
static inline int td_nested_rank(const td_tensor *tensor) {
    return tensor->ragged ? tensor->rank + 1 : tensor->rank;
}

/* The rank that td_view_as_sequences will give, or TD_UNKNOWN_RANK. */
static inline int td_sequences_rank(const td_tensor *tensor) {
    return tensor->ragged || tensor->rank < 2 ? tensor->rank : tensor->rank - 1;
}

bool td_same_lengths(const td_tensor *a, const td_tensor *b);

/* The lengths of a ragged tensor, as an int64 vector. */
td_status td_lengths_of(const td_tensor *sequences, td_tensor *lengths, td_arena *arena, td_error *err);

static inline td_sequences td_sequences_of(const td_tensor *tensor) {
    return (td_sequences){tensor->offsets, (size_t)tensor->batch, td_row_bytes(tensor)};
}

/* Narrows a tensor to a view of the rows, or if ragged the sequences, [first, end). */
td_status td_view_rows(td_tensor *tensor, int64_t first, int64_t end, td_arena *arena, td_error *err);
