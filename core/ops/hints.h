/* What to tell someone who names an operator that does not exist, or one that is not for their data. */
#pragma once

#include "core/op/op.h"

/* The end of a message, from "; ". Empty if nothing is likely to be meant. */
td_phrase td_op_hint(td_string typed, const td_op *const *ops, size_t count);

/* The same, for strings given to an input that takes only numbers. Never empty. */
const char *td_op_hint_for_strings(const td_op *op, size_t input);
