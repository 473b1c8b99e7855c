/* Takes a tensor that comes whole, and not as rows, as a declared input. */
#pragma once

#include "core/rows/defaults_taken.h"
#include "core/rows/values/gaps.h"

/* Gives the value the declared dtype and layout, fills its gaps, and checks it. Adds the defaults that this takes to
 * *taken. The data that it came with is never written to. */
td_status td_take_whole(const td_declaration *input, td_value *value, td_defaults_taken *taken, td_arena *arena,
                        td_error *err);
