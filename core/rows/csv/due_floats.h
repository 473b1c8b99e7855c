/* Floats that have their places in columns, but not yet their values. */
#pragma once

#include "core/numbers/scattered.h"
#include "core/rows/column.h"

typedef struct {
    td_dtype dtype;
    size_t count;
    td_found_float found[TD_SCATTERED_BATCH];
    struct {
        const td_buffer *elements; /* which may move as they grow */
        size_t offset;
    } places[TD_SCATTERED_BATCH];
} td_due_floats;

/* Writes their values. It must come before a column is rolled back or finished. */
void td_settle_floats(td_due_floats *due);

/* Where to find the next float, which starts `at`. */
TD_INLINE td_found_float *td_next_due_float(td_due_floats *due, const char *at) {
    if (due->count == TD_SCATTERED_BATCH || (due->count && at - due->found[0].first_digit > INT32_MAX))
        td_settle_floats(due);
    return &due->found[due->count];
}

/* Gives that float the start of the column's free room. */
TD_INLINE void td_add_due_float(td_due_floats *due, const td_column *column) {
    due->places[due->count].elements = &column->elements;
    due->places[due->count++].offset = (size_t)(column->free - column->elements.bytes);
}
