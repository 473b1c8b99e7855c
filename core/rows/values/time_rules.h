/* What an input with a unit makes of one number or text, and which kinds of time it takes. */
#pragma once

#include "core/stored/declaration.h"

/* Each of these says in `problem` why it gives false, in words that follow the value. */

bool td_takes_time_sort(const td_declaration *input, td_time_sort given, td_phrase *problem);
/* Makes a caller's number the count that steps get. */
bool td_number_to_count(const td_declaration *input, int64_t *count, td_phrase *problem);
/* For text that is no time, `problem` changes only if the input takes no numbers. */
bool td_text_to_count(const td_declaration *input, td_string text, int64_t *count, td_phrase *problem);
