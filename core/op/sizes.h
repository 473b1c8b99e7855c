/* Sizes in types, for `infer` and `check_rows`. Copy a size freely, but compute only with one that td_size_is_fixed. */
#pragma once

#include "core/op/op.h"

/* Only the types of a row-wise pipeline have these sizes. Like TD_UNKNOWN_SIZE, each depends on the request. */
enum {
    TD_RECORDS = -2,     /* the number of records. It may be shape[0] even of a type whose rank is unknown */
    TD_NOT_RECORDS = -3, /* one that grows with them but is another number, such as twice as many */
};

static inline bool td_size_is_fixed(int64_t size) {
    return size >= 0;
}

/* The type of a tensor, or a copy of a type. */
td_tensor td_type_of(const td_tensor *x);
/* The type that td_view_as_sequences gives. */
td_tensor td_sequences_type(const td_tensor *x);
/* Whether a result has the dtype, `ragged`, rank and fixed sizes of the type. */
bool td_has_type(const td_tensor *tensor, const td_tensor *type);

void td_forget_sizes(td_tensor *type);
/* These two take a type of known rank. The caller has checked the axis, and that the new rank is allowed. */
void td_insert_axis(td_tensor *type, int axis, int64_t size);
void td_remove_axis(td_tensor *type, int axis);

/* How many axes of the type count records, the sequences of a ragged one included. */
int td_record_axes(const td_tensor *type);
/* For `check_rows`: refuses to work along an axis of an input if that axis counts records. `axis` is as users give it:
 * it may be negative, and the sequences of a ragged input are its axis 0. `remedy` ends the message. */
td_status td_call_within_records(td_call *call, size_t input, int64_t axis, const char *remedy);
