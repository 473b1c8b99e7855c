/* How a dense operator takes ragged rows of vectors, [B,-1,...].
 *
 * Such a tensor's `shape` is that of its concatenated rows, [N,...], whose last axes are its dense ones. So an operator
 * that works only along those runs as it would on a dense tensor, and an output that starts as a copy of the input
 * keeps the lengths. It flags its first input TD_IN_RAGGED, and names each axis that it works along here, in both
 * `infer` and `run`. td_track_along counts axes as users do, and needs nothing more. */
#pragma once

#include "core/op/axis_list.h"

#define TD_VECTOR_ROWS_DETAILS                                                                                         \
    "Ragged rows of vectors, `[B,-1,D]`, keep their lengths; an axis must then be negative, and a dense one."

/* If the first input is ragged, refuses an axis that is not one of its dense ones, counted from the end. `instead`
 * names what works along a row's items, as in "SequencePool". */
td_status td_call_check_dense_axis(td_call *call, int64_t axis, const char *instead);
/* The same for a list, in which none stands for all. */
td_status td_call_check_dense_axes(td_call *call, const td_axis_list *axes, const char *instead);

/* The same for axes that are to be inserted, which are given as positions in the output. */
td_status td_call_check_new_dense_axes(td_call *call, const td_axis_list *axes);

/* For an output that does not start as a copy of `x`. Either may be a type. */
static inline void td_keep_lengths(td_tensor *out, const td_tensor *x) {
    out->ragged = x->ragged;
    out->batch = x->batch;
    out->offsets = x->offsets;
}
