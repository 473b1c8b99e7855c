/* A choice of an Arrow array's cells, and the steps from it down to a struct's field or a list's items. Each step
 * checks what it follows, passes nulls down, and looks through dictionaries. */
#pragma once

#include "core/rows/arrow/layout.h"

/* Every cell lies inside the array, even a null one; but what a null one holds may be anything. */
typedef struct {
    const struct ArrowSchema *schema; /* these two may be NULL if the kind is TD_ARROW_NULL */
    const struct ArrowArray *array;
    td_arrow_layout layout;
    size_t count;
    int64_t first;
    const int64_t *picks; /* how far each lies after `first`; NULL if they follow one another */
    const uint8_t *nulls; /* 1 for each that is null, or lies below a null; NULL if none does */
    const td_place *place;
    td_arena *arena;
    td_error *err;
} td_cells;

/* In the array's buffers, so with its offset. */
static inline size_t td_cell_position(const td_cells *cells, size_t i) {
    return (size_t)cells->first + (cells->picks ? (size_t)cells->picks[i] : i);
}

static inline bool td_cell_is_null(const td_cells *cells, size_t i) {
    return cells->nulls && cells->nulls[i];
}

/* The first that is not null, or `count`. */
size_t td_cells_first_value(const td_cells *cells);

static inline bool td_arrow_bit_at(const uint8_t *bitmap, size_t position) {
    return bitmap[position / 8] >> position % 8 & 1;
}

/* An offset or a size of 4 or 8 bytes. Buffers need not be aligned. */
TD_INLINE int64_t td_arrow_offset_at(const void *buffer, size_t width, size_t position) {
    int32_t narrow;
    int64_t wide;
    if (width == sizeof narrow) {
        memcpy(&narrow, (const char *)buffer + position * sizeof narrow, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, (const char *)buffer + position * sizeof wide, sizeof wide);
    return wide;
}

/* `count` rows of a batch. */
td_status td_cells_of_batch(const struct ArrowSchema *schema, const struct ArrowArray *batch, int64_t first,
                            size_t count, td_cells *rows, td_arena *arena, td_error *err);
/* As many nulls as `like` has cells. */
td_status td_cells_of_nulls(const td_cells *like, const td_place *place, td_cells *nulls);
td_status td_cells_of_field(const td_cells *structs, int64_t child, const td_place *place, td_cells *field);

/* These two take lists, or only nulls. A null list has no items, whatever its range. */

/* All the items, in order. `offsets` gets lists->count + 1 indices into them. */
td_status td_cells_of_items(const td_cells *lists, const td_place *place, const int64_t **offsets, td_cells *items);
/* One item of each list; a null where the list is too short, which also sets that list's byte of `lacking`. */
td_status td_cells_at_position(const td_cells *lists, uint64_t position, const td_place *place, uint8_t *lacking,
                               td_cells *items);

/* A byte for each cell: its bit of `bitmap`, inverted if `invert`. */
td_status td_cells_bits(const td_cells *cells, const uint8_t *bitmap, bool invert, uint8_t **bytes);
/* The values of a fixed width, side by side and aligned. They may be the array's own, and so are only to be read. */
td_status td_cells_values(const td_cells *cells, void **values);
/* The same in new memory, for integers, as int64. */
td_status td_cells_integers(const td_cells *cells, int64_t **integers);
