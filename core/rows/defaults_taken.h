/* How often an input has taken its default, and in which rows, so that rejected records can be left out of that. */
#pragma once

#include "core/memory/buffer.h"

/* Rows count those that the input's tensor holds. */
typedef struct {
    int64_t first, count;
    const uint8_t *marks; /* 1 for each of them that is meant, or NULL for all. It must last as long as the job. */
    uint64_t each;        /* the defaults that one of them took */
} td_defaulted_rows;

typedef struct {
    uint64_t count;
    bool notes_rows;     /* only a job that skips bad records needs them */
    td_buffer rows;      /* of td_defaulted_rows */
    td_buffer lone_rows; /* a byte for each row, 1 if noted: the usual gap of a text costs no entry in `rows` */
} td_defaults_taken;

/* The caller adds to `count`. */
static inline td_status td_defaults_note(td_defaults_taken *taken, td_defaulted_rows rows, td_arena *arena,
                                         td_error *err) {
    return taken->notes_rows ? td_buffer_append(&taken->rows, &rows, sizeof rows, arena, err) : TD_OK;
}

/* The slow part of td_defaults_note_row. */
td_status td_defaults_reach_row(td_defaults_taken *taken, size_t row, td_arena *arena, td_error *err);

/* The same for one row, which is the default as a whole. */
static inline td_status td_defaults_note_row(td_defaults_taken *taken, size_t row, td_arena *arena, td_error *err) {
    if (!taken->notes_rows) return TD_OK;
    if (row >= taken->lone_rows.size) TD_TRY(td_defaults_reach_row(taken, row, arena, err));
    taken->lone_rows.bytes[row] = 1;
    return TD_OK;
}

/* Takes back what td_defaults_note_row has noted of the rows [first, end). */
void td_defaults_forget_rows(td_defaults_taken *taken, size_t first, size_t end);

/* Takes the flagged rows' defaults out of the count. */
void td_defaults_uncount(td_defaults_taken *taken, const bool *is_rejected, size_t row_count);
