/* Reads short integers from many strings at once. Their lengths and signs come unpredictably, so nothing branches on
 * them. */
#pragma once

#include "core/base/text.h"

enum { TD_FIELD_BATCH = 64 };

typedef struct {
    unsigned base; /* 10 or 16 */
    int64_t most;  /* at least INT32_MAX */
    bool allows_empty;
    int64_t if_empty;
} td_field_rules;

/* Reads each of up to TD_FIELD_BATCH fields that has at most 8 bytes: digits alone, or in base 10 after a minus sign.
 * Returns a mask with bit i set if field i is anything else, valid or not; values[i] then means nothing. */
uint64_t td_read_short_fields(const td_string *fields, size_t count, td_field_rules rules, int64_t *values);
