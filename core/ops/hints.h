/* What to tell someone who names an operator that does not exist. */
#pragma once

#include "core/op/op.h"

/* The end of a message, from "; ". Empty if nothing is likely to be meant. */
td_phrase td_op_hint(td_string typed, const td_op *const *ops, size_t count);
