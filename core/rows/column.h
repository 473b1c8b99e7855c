/* Builds one declared input from rows, whatever format they came in. A reader adds a row's elements and then ends the
 * row, or adds a gap. Gaps are filled here, so no operator needs a mask of nulls. */
#pragma once

#include "core/rows/defaults_taken.h"
#include "core/rows/values/gaps.h"

typedef struct {
    const td_declaration *input;
    int64_t rows;     /* that have ended, or are omitted */
    td_row_shape row; /* that they share. An extent is TD_UNKNOWN_SIZE until a row or the declaration fixes it. */
    bool rank_is_fixed;
    td_buffer elements;
    char *free, *end;  /* the part of `elements` that is not filled yet */
    td_buffer offsets; /* of a ragged input, from its first row on */
    int64_t items;     /* of the current row, if that is added item by item */
    td_buffer omitted; /* of int64_t: the rows, in order, that it holds nothing for, since their records are rejected */
    td_defaults_taken defaults;
    td_arena *arena;
    td_error *err;
} td_column;

void td_column_start(td_column *column, const td_declaration *input, td_arena *arena, td_error *err);

/* The slow part of td_column_add. */
bool td_column_make_room(td_column *column, size_t count);

/* Room for `count` more elements of the current row, which the caller fills; or NULL, with the cause in `err`. */
static inline void *td_column_add(td_column *column, size_t count) {
    uint64_t size = td_size_mul(count, td_dtype_size(column->input->type.dtype));
    if (size >= (size_t)(column->end - column->free) && !td_column_make_room(column, count)) return NULL;
    column->free += size;
    return column->free - size;
}

/* Takes back the last `count` elements that were added. */
static inline void td_column_remove(td_column *column, size_t count) {
    column->free -= count * td_dtype_size(column->input->type.dtype);
}

/* Ends a row whose elements have been added. Refuses, at `place`, a shape that differs from the declared one or from
 * that of the rows before. */
td_status td_column_end_row(td_column *column, const td_row_shape *shape, const td_place *place);

/* The same for a row that is a single value. */
static inline td_status td_column_end_scalar(td_column *column, const td_place *place) {
    if (!column->rank_is_fixed || column->row.rank != 0) return td_column_end_row(column, &(td_row_shape){0}, place);
    column->rows++;
    return TD_OK;
}

/* Counts the defaults of one row, by its number among those that are held. */
td_status td_column_count_defaults(td_column *column, int64_t row, uint64_t count);

/* Adds `count` missing rows, each as the input's default. The input must have one for a row. */
td_status td_column_add_gaps(td_column *column, int64_t count, const td_place *place);

/* Adds a row for a value that is there but missing, such as null: the default, or else NaN. If it can be neither, the
 * refusal shows the value as `written`. */
td_status td_column_add_missing(td_column *column, td_string written, const td_place *place);

/* A ragged row may also be added item by item: each is its elements and then td_column_end_item, or is a missing one.
 * td_column_end_items then ends the row. */
td_status td_column_end_item(td_column *column, const td_row_shape *shape, const td_place *place);
td_status td_column_add_missing_item(td_column *column, td_string written, const td_place *place);
td_status td_column_end_items(td_column *column);

/* Whether a tensor's rows have the declared shape, and that of the rows before. If so, they are due next. */
bool td_column_expect_rows(td_column *column, const td_tensor *tensor);
/* Adds them. A column's first rows are borrowed, and not copied until more come. */
td_status td_column_add_rows(td_column *column, const td_tensor *tensor);

/* A column between two rows. */
typedef struct {
    int64_t rows;
    size_t filled, offsets_size, defaulted_rows_size;
    uint64_t default_count;
    bool rank_is_fixed;
    td_row_shape row;
} td_column_mark;

void td_column_set_mark(const td_column *column, td_column_mark *mark);
/* Takes back all that was added since, and what it showed of the rows' shape. */
void td_column_roll_back(td_column *column, const td_column_mark *mark);
td_status td_column_omit_row(td_column *column);

/* Without those that are omitted. */
static inline int64_t td_column_held_rows(const td_column *column) {
    return column->rows - (int64_t)(column->omitted.size / sizeof(int64_t));
}

/* Gives the rows as one tensor. The column is spent. */
td_status td_column_finish(td_column *column, td_tensor *tensor);
