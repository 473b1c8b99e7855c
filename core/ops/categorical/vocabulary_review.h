/* Finds vocabularies that another library wrote for itself, and that mean something else as they stand. */
#pragma once

#include "core/op/review.h"

/* `adds_unknown_ids` is whether the step has ids of its own for keys that the input lacks. */
td_status td_review_vocabulary(td_review *review, size_t input, bool adds_unknown_ids);
