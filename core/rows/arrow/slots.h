/* A choice of an Arrow array's slots, and the steps from it down to a struct's field or a list's items. Each step
 * checks what it follows, passes nulls down, and looks through dictionaries. */
#pragma once

#include "core/rows/arrow/layout.h"

/* Every slot lies inside the array, even a null one; but what a null one holds may be anything. */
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
} td_slots;

/* In the array's buffers, so with its offset. */
static inline size_t td_slot_position(const td_slots *slots, size_t i) {
    return (size_t)slots->first + (slots->picks ? (size_t)slots->picks[i] : i);
}

static inline bool td_slot_is_null(const td_slots *slots, size_t i) {
    return slots->nulls && slots->nulls[i];
}

/* The first that is not null, or `count`. */
size_t td_slots_first_value(const td_slots *slots);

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
td_status td_slots_of_batch(const struct ArrowSchema *schema, const struct ArrowArray *batch, int64_t first,
                            size_t count, td_slots *rows, td_arena *arena, td_error *err);
/* As many nulls as `like` has slots. */
td_status td_slots_of_nulls(const td_slots *like, const td_place *place, td_slots *nulls);
td_status td_slots_of_field(const td_slots *structs, int64_t child, const td_place *place, td_slots *field);

/* These two take lists, or only nulls. A null list has no items, whatever its range. */

/* All the items, in order. `offsets` gets lists->count + 1 indices into them. */
td_status td_slots_of_items(const td_slots *lists, const td_place *place, const int64_t **offsets, td_slots *items);
/* One item of each list; a null where the list is too short, which also sets that list's byte of `lacking`. */
td_status td_slots_at_position(const td_slots *lists, uint64_t position, const td_place *place, uint8_t *lacking,
                               td_slots *items);

/* A byte for each slot: its bit of `bitmap`, inverted if `invert`. */
td_status td_slots_bits(const td_slots *slots, const uint8_t *bitmap, bool invert, uint8_t **bytes);
/* The values of a fixed width, side by side and aligned. They may be the array's own, and so are only to be read. */
td_status td_slots_values(const td_slots *slots, void **values);
/* The same in new memory, for integers, as int64. */
td_status td_slots_integers(const td_slots *slots, int64_t **integers);
