/* Sizes in types, for `infer`. Copy a size freely, but compute only with one that td_size_is_fixed. */
#pragma once

#include "core/op/op.h"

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
