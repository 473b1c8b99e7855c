#include "core/rows/defaults_taken.h"

td_status td_defaults_reach_row(td_defaults_taken *taken, size_t row, td_arena *arena, td_error *err) {
    enum { SPARE_ROWS = 256 };
    const size_t added = row + SPARE_ROWS - taken->lone_rows.size;
    void *room = td_buffer_grow(&taken->lone_rows, added, arena, err);
    if (!room) return td_failure(err);
    memset(room, 0, added);
    return TD_OK;
}

void td_defaults_forget_rows(td_defaults_taken *taken, size_t first, size_t end) {
    for (size_t row = first; row < end && row < taken->lone_rows.size; row++) taken->lone_rows.bytes[row] = 0;
}

static uint64_t count_flagged(td_defaulted_rows rows, const bool *flags) {
    uint64_t count = 0;
    const bool *first = flags + rows.first, *end = first + rows.count;
    for (const bool *flag = first; (flag = memchr(flag, true, (size_t)(end - flag))); flag++)
        count += !rows.marks || rows.marks[flag - first];
    return count;
}

void td_defaults_uncount(td_defaults_taken *taken, const bool *is_rejected, size_t row_count) {
    const td_buffer lone = taken->lone_rows;
    const int64_t noted = (int64_t)(lone.size < row_count ? lone.size : row_count);
    taken->count -= count_flagged((td_defaulted_rows){0, noted, (const uint8_t *)lone.bytes}, is_rejected);
    const td_defaulted_rows *rows = (const td_defaulted_rows *)taken->rows.bytes;
    for (size_t i = 0; i < taken->rows.size / sizeof *rows; i++)
        taken->count -= rows[i].each * count_flagged(rows[i], is_rejected);
}
