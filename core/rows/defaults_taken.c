#include "core/rows/defaults_taken.h"

static uint64_t count_flagged(td_defaulted_rows rows, const bool *flags) {
    uint64_t count = 0;
    const bool *first = flags + rows.first, *end = first + rows.count;
    for (const bool *flag = first; (flag = memchr(flag, true, (size_t)(end - flag))); flag++)
        count += !rows.marks || rows.marks[flag - first];
    return count;
}

void td_defaults_uncount(td_defaults_taken *taken, const bool *is_rejected) {
    const td_defaulted_rows *rows = (const td_defaulted_rows *)taken->rows.bytes;
    for (size_t i = 0; i < taken->rows.size / sizeof *rows; i++)
        taken->count -= rows[i].each * count_flagged(rows[i], is_rejected);
}
