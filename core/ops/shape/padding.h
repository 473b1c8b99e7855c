/* Writes a tensor with margins along its axes. */
#pragma once

#include "core/op/op.h"

typedef enum { TD_PAD_CONSTANT, TD_PAD_EDGE, TD_PAD_REFLECT, TD_PAD_WRAP } td_pad_mode;

/* One axis of the result: `before` new entries, `kept` entries of the source from `skipped` on, and new ones to the
 * end. */
typedef struct {
    size_t before, skipped, kept;
} td_pad_axis;

/* Fills the allocated output from `x`. Every axis keeps an entry. `value` is the element of a constant mode. */
td_status td_call_pad(td_call *call, const td_tensor *x, const td_pad_axis *axes, td_pad_mode mode, const void *value);
