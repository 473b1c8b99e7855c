/* One field of all the records of a batch, as the column of an input that reads it. */
#pragma once

#include "core/rows/arrow/cells.h"
#include "core/rows/records.h"

/* Lists, by where their items lie. */
typedef struct {
    size_t count;
    const int64_t *offsets;
    const uint8_t *nulls; /* as in td_cells */
    size_t fixed_length;  /* if their type has one; else 0 */
} td_arrow_lists;

typedef struct {
    td_cells cells;         /* one for each record; below a "*", one for each item */
    td_arrow_lists starred; /* the list of the "*" in each record; NULL offsets if there is none above */
    const uint8_t *absent;  /* 1 for each record that lacks the field, as opposed to having a null; may be NULL */
} td_arrow_field;

/* Adds a row for each record to a declared input's column, but leaves it behind if every record lacks the field. */
td_status td_arrow_read_field(const td_arrow_field *field, td_records *into, size_t input);
/* The same for a field that no record lacks, wherever the column stands. */
td_status td_arrow_add_field(const td_arrow_field *field, td_column *column);

/* For a batch with no rows, whose outputs then have the types that they would have with rows of this shape. */
td_status td_arrow_shape_empty_column(td_column *column, const td_row_shape *row);

/* Makes the refusal in the field's `err` that of the row which a cell lies in, and returns its code. */
td_status td_arrow_blame(const td_arrow_field *field, size_t cell);
