/* Bare integers are int64 only by inference: their sender may have meant any numbers, since JavaScript writes 1.0 as 1.
 * So arithmetic on them, and on what steps make of them, may neither wrap nor truncate.
 *
 * A step's twin is the same step with float64 in their place. An output that is float64 in the twin holds inferred
 * integers too, and the twin's values show whether the step's are true. */
#pragma once

#include "core/pipeline/bind/match.h"

/* Gives the match of the step's twin, whose input i is read from slot i. Its `inputs` are NULL if the step has no
 * inferred integers. */
td_status td_match_twin(const td_call *call, const td_match *match, td_match *twin);

/* Whether the inputs that are floats in the twin are large enough for a wrong result, or are not known yet. While
 * binding, pass the inputs' `values`, which remember the answer for later steps; else NULL. */
bool td_may_be_untrue(const td_call *call, const td_call *twin, td_value *const *values);

/* Refuses the first result of `call`, which has run, that is not its twin's. */
td_status td_check_against_twin(td_call *call, const td_tensor *twin_outputs);
