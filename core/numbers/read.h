/* Reads the usual numbers of nested JSON lists and of tables, many at a time. */
#pragma once

#include "core/numbers/batch.h"
#include "core/numbers/scattered.h"

/* Passes over what may be numbers, commas and white space, with no look at their grammar. */
const char *td_skim_numbers(const char *at, const char *end, td_skimmed *seen);

enum { TD_READ_IN_BATCHES = TD_INTEGERS | TD_ONLY(TD_FLOAT32) | TD_ONLY(TD_FLOAT64) };

/* Reads up to `most` elements, of a dtype in TD_READ_IN_BATCHES, and moves the cursor past the comma or bracket
 * after the last. Returns how many. It stops before anything unusual, valid or not: an exponent, a long whole part, a
 * number that the dtype does not hold, or one near `end`. The caller has checked the brackets and what lies between
 * the innermost lists. */
size_t td_read_numbers(td_list_cursor *cursor, td_dtype dtype, void *values, size_t most);

/* From 1 to TD_SCATTERED_BATCH floats, in their text's order and within 4 GB, as float32 or float64. */
void td_convert_floats(const td_found_float *found, size_t count, td_dtype dtype, void *values);
