/* What the operators that work on the items of each sequence share. */
#pragma once

#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"

enum { TD_SEQUENCE_NS = 10 }; /* the work of starting on a sequence, however short */

/* Gives out[0] the type of sequences that have the items of the first input, in other numbers. */
td_status td_infer_picked_items(td_call *call);
/* Refuses an input that can never be sequences of single values. */
td_status td_infer_flat_sequences(td_call *call, size_t input);
/* The type of one `dtype` value for each item of x. */
td_tensor td_flat_sequences_type(const td_tensor *x, td_dtype dtype);
/* Refuses a first input that is not among the mode's `dtypes`: TD_FLOATS or TD_NUMBERS. */
td_status td_check_mode_takes(td_call *call, const char *mode, td_dtype_set dtypes);

/* As td_track_rows, but the last input is a setting, which all the records share. */
td_status td_track_rows_and_setting(td_track *track);

/* As td_call_sequences, for sequences of single values. */
td_status td_call_flat_sequences(td_call *call, size_t input, td_tensor *sequences);
/* These two refuse `other`, the sequences of `input`, unless they match x, those of the first input. */
td_status td_check_same_batch(td_call *call, size_t input, const td_tensor *other, const td_tensor *x);
td_status td_check_same_lengths(td_call *call, size_t input, const td_tensor *other, const td_tensor *x);
td_status td_find_longest(td_call *call, const td_tensor *x, size_t *longest);

/* Fills `taken`, which is allocated, with the items of x at `positions`. They count from the start of all of x. */
td_status td_take_items_into(td_call *call, const td_tensor *taken, const td_tensor *x, const int64_t *positions);

static inline td_status td_take_items(td_call *call, const td_tensor *x, const int64_t *positions) {
    return td_take_items_into(call, call->out, x, positions);
}
