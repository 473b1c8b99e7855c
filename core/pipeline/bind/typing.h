/* Gives each input of a step its dtype, by the rules for bare values, and checks it against the operator. */
#pragma once

#include "core/pipeline/bind/match.h"

/* Sets readings[i] for each input that is given. */
td_status td_type_inputs(const td_op *op, const td_match *match, td_reading **readings, td_arena *arena, td_error *err);
