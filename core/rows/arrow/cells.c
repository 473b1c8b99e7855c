#include "core/rows/arrow/cells.h"

#include "core/op/convert.h"
#include "core/rows/arrow/extension.h"

#include <endian.h>

static td_status fail_malformed(const td_cells *cells, const char *problem) {
    return td_arrow_fail_malformed(cells->place, problem, cells->err);
}

size_t td_cells_first_value(const td_cells *cells) {
    if (!cells->nulls) return 0;
    const uint8_t *found = memchr(cells->nulls, 0, cells->count);
    return found ? (size_t)(found - cells->nulls) : cells->count;
}

/* Eight bits as eight bytes of 0 or 1: each byte keeps its own bit of a copy, and a carry moves that to the top. */
static inline uint64_t spread_bits(uint8_t bits) {
    const uint64_t ones = 0x0101010101010101, diagonal = 0x8040201008040201;
    return htole64(((bits * ones & diagonal) + 0x7F * ones) >> 7 & ones);
}

td_status td_cells_bits(const td_cells *cells, const uint8_t *bitmap, bool invert, uint8_t **bytes) {
    uint8_t *out = *bytes = td_arena_alloc(cells->arena, cells->count, 1, cells->err);
    if (!out) return td_failure(cells->err);
    size_t i = 0, count = cells->count, first = (size_t)cells->first;
    if (!cells->picks) {
        for (; i < count && (first + i) % 8; i++) out[i] = td_arrow_bit_at(bitmap, first + i) ^ invert;
        for (uint8_t flip = invert ? 0xFF : 0; i + 8 <= count; i += 8) {
            uint64_t eight = spread_bits(bitmap[(first + i) / 8] ^ flip);
            memcpy(out + i, &eight, sizeof eight);
        }
    }
    for (; i < count; i++) out[i] = td_arrow_bit_at(bitmap, td_cell_position(cells, i)) ^ invert;
    return TD_OK;
}

TD_INLINE void pick_values(char *restrict out, const char *from, const int64_t *picks, td_tile tile, size_t width) {
    for (size_t i = tile.first; i < tile.end; i++) memcpy(out + i * width, from + (size_t)picks[i] * width, width);
}

td_status td_cells_values(const td_cells *cells, void **values) {
    size_t width = cells->layout.width;
    const char *from = cells->count ? (const char *)cells->array->buffers[1] + (size_t)cells->first * width : NULL;
    *values = (void *)from;
    if (from && !cells->picks && (uintptr_t)from % width == 0) return TD_OK;
    char *out = *values = td_arena_alloc(cells->arena, cells->count, width, cells->err);
    if (!out) return td_failure(cells->err);
    if (!from) return TD_OK;
    TD_WORK_TILES(tile, cells->count, &cells->arena->work, cells->err) {
        if (!cells->picks)
            memcpy(out + tile.first * width, from + tile.first * width, (tile.end - tile.first) * width);
        else if (width == 8)
            pick_values(out, from, cells->picks, tile, 8);
        else if (width == 4)
            pick_values(out, from, cells->picks, tile, 4);
        else
            pick_values(out, from, cells->picks, tile, width);
    }
    return TD_OK;
}

td_status td_cells_integers(const td_cells *cells, int64_t **integers) {
    void *values;
    TD_TRY(td_cells_values(cells, &values));
    *integers = td_arena_alloc(cells->arena, cells->count, sizeof **integers, cells->err);
    if (!*integers) return td_failure(cells->err);
    if (cells->layout.dtype == TD_INT64)
        memcpy(*integers, values, cells->count * sizeof **integers);
    else
        td_cast_loop(cells->layout.dtype, TD_INT64)(*integers, values, values, values, cells->count, false);
    return TD_OK;
}

td_status td_cells_of_nulls(const td_cells *like, const td_place *place, td_cells *nulls) {
    uint8_t *all = td_arena_alloc(like->arena, like->count, 1, like->err);
    if (!all) return td_failure(like->err);
    memset(all, 1, like->count);
    *nulls = (td_cells){.layout = {TD_ARROW_NULL},
                        .count = like->count,
                        .nulls = like->count ? all : NULL,
                        .place = place,
                        .arena = like->arena,
                        .err = like->err};
    return TD_OK;
}

static td_status add_own_nulls(td_cells *cells) {
    const uint8_t *validity = cells->array->buffers[0], *above = cells->nulls;
    if (!validity || cells->array->null_count == 0) return TD_OK;
    uint8_t *nulls;
    TD_TRY(td_cells_bits(cells, validity, true, &nulls));
    size_t count = cells->count;
    if (above)
        for (size_t i = 0; i < count; i++) nulls[i] |= above[i];
    if (memchr(nulls, 1, count)) cells->nulls = nulls;
    return TD_OK;
}

static td_status enter(td_cells *cells, const struct ArrowSchema *schema, const struct ArrowArray *array);

static td_status enter_dictionary(td_cells *cells) {
    int64_t *indices;
    TD_TRY(td_cells_integers(cells, &indices));
    const uint8_t *nulls = cells->nulls;
    uint64_t size = (uint64_t)cells->array->dictionary->length;
    bool is_outside = false;
    for (size_t i = 0, count = cells->count; i < count; i++) {
        bool is_value = !nulls || !nulls[i];
        is_outside |= is_value & ((uint64_t)indices[i] >= size);
        indices[i] &= -(int64_t)is_value;
    }
    if (is_outside) return fail_malformed(cells, "an index lies outside its dictionary");
    cells->first = 0;
    cells->picks = indices;
    return enter(cells, cells->schema->dictionary, cells->array->dictionary);
}

/* The cells are positions in the array, before its offset. If it is empty, they are all null. */
static td_status enter(td_cells *cells, const struct ArrowSchema *schema, const struct ArrowArray *array) {
    TD_TRY(td_arrow_check(schema, array, cells->place, &cells->layout, cells->err));
    TD_TRY(td_arrow_apply_extension(schema, cells->place, &cells->layout, cells->arena, cells->err));
    if (cells->layout.kind == TD_ARROW_NULL || (array->length == 0 && cells->count > 0))
        return td_cells_of_nulls(cells, cells->place, cells);
    const td_arrow_tensor *tensor = cells->layout.tensor;
    if (tensor && array->children[0]->length / tensor->size < array->offset + array->length)
        return fail_malformed(cells, "a tensor lies outside its items");
    TD_TRY(td_work_charge(&cells->arena->work, cells->count, cells->err));
    cells->schema = schema;
    cells->array = array;
    cells->first += array->offset;
    TD_TRY(add_own_nulls(cells));
    return schema->dictionary ? enter_dictionary(cells) : TD_OK;
}

td_status td_cells_of_batch(const struct ArrowSchema *schema, const struct ArrowArray *batch, int64_t first,
                            size_t count, td_cells *rows, td_arena *arena, td_error *err) {
    *rows = (td_cells){.count = count, .first = first, .arena = arena, .err = err};
    return enter(rows, schema, batch);
}

td_status td_cells_of_field(const td_cells *structs, int64_t child, const td_place *place, td_cells *field) {
    const struct ArrowArray *parent = structs->array, *array = parent->children[child];
    *field = *structs;
    field->place = place;
    if (parent->length > 0 && array->length < parent->offset + parent->length)
        return fail_malformed(field, "it is shorter than its struct");
    return enter(field, structs->schema->children[child], array);
}

typedef struct {
    int64_t start, length;
} range;

/* Of a list that is not null. Its length is negative if it does not lie inside the items. */
TD_INLINE range range_of(const td_cells *lists, size_t i) {
    const void **buffers = lists->array->buffers;
    size_t position = td_cell_position(lists, i), width = lists->layout.width;
    range items = {(int64_t)(position * width), (int64_t)width};
    if (lists->layout.kind != TD_ARROW_FIXED_LIST) items.start = td_arrow_offset_at(buffers[1], width, position);
    if (lists->layout.kind == TD_ARROW_LIST_VIEW) items.length = td_arrow_offset_at(buffers[2], width, position);
    if (lists->layout.kind == TD_ARROW_LIST &&
        __builtin_sub_overflow(td_arrow_offset_at(buffers[1], width, position + 1), items.start, &items.length))
        items.length = -1;
    int64_t available = lists->array->children[0]->length;
    if (items.start < 0 || items.start > available || items.length > available - items.start) items.length = -1;
    return items;
}

static td_status fail_range(const td_cells *lists) {
    return fail_malformed(lists, "a list lies outside its items");
}

static td_status pick_items(const td_cells *lists, const int64_t *offsets, td_cells *items) {
    int64_t *picks = td_arena_alloc(lists->arena, items->count, sizeof *picks, lists->err);
    if (!picks) return td_failure(lists->err);
    TD_WORK_TILES(tile, lists->count, &lists->arena->work, lists->err) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (offsets[i] == offsets[i + 1]) continue;
            range list = range_of(lists, i);
            for (int64_t item = 0; item < list.length; item++) picks[offsets[i] + item] = list.start + item;
        }
    }
    items->first = 0;
    items->picks = picks;
    return TD_OK;
}

/* The items are positions in the lists' child. A tensor's are numbered as if each axis were a list of its own. */
static td_status enter_items(const td_cells *lists, td_cells *items) {
    const td_arrow_tensor *tensor = lists->layout.tensor;
    if (tensor && lists->layout.axis + 1 < tensor->rank) {
        items->schema = lists->schema;
        items->array = lists->array;
        items->layout = lists->layout;
        items->layout.width = (size_t)tensor->shape[++items->layout.axis];
        return TD_OK;
    }
    if (tensor && tensor->is_permuted) {
        TD_NEW(int64_t, picks, items->count, items->arena, items->err);
        TD_WORK_TILES(tile, items->count, &items->arena->work, items->err) {
            for (size_t i = tile.first; i < tile.end; i++)
                picks[i] = td_arrow_stored_position(tensor, (int64_t)td_cell_position(items, i));
        }
        items->first = 0;
        items->picks = picks;
    }
    return enter(items, lists->schema->children[0], lists->array->children[0]);
}

/* Lists of one length that follow one another, with no null: the last one's range vouches for all. */
static td_status items_of_even_lists(const td_cells *lists, int64_t *ends, td_cells *items) {
    range first = range_of(lists, 0);
    if (first.length < 0 || range_of(lists, lists->count - 1).length < 0) return fail_range(lists);
    TD_WORK_TILES(tile, lists->count, &lists->arena->work, lists->err) {
        int64_t end = ends[tile.first];
        for (size_t i = tile.first; i < tile.end; i++) ends[i + 1] = end += first.length;
    }
    items->count = (size_t)ends[lists->count];
    items->first = first.start;
    return enter_items(lists, items);
}

td_status td_cells_of_items(const td_cells *lists, const td_place *place, const int64_t **offsets, td_cells *items) {
    TD_NEW(int64_t, ends, lists->count + 1, lists->arena, lists->err);
    *offsets = ends;
    *items = (td_cells){.layout = {TD_ARROW_NULL}, .place = place, .arena = lists->arena, .err = lists->err};
    if (!td_arrow_is_list(lists->layout)) return TD_OK;
    if (lists->layout.kind == TD_ARROW_FIXED_LIST && lists->count > 0 && !lists->nulls && !lists->picks)
        return items_of_even_lists(lists, ends, items);

    int64_t total = 0, first = 0;
    bool are_adjacent = true;
    TD_WORK_TILES(tile, lists->count, &lists->arena->work, lists->err) {
        for (size_t i = tile.first; i < tile.end; i++) {
            range list = td_cell_is_null(lists, i) ? (range){0} : range_of(lists, i);
            if (total == 0) first = list.start;
            are_adjacent &= list.length <= 0 || list.start - first == total;
            if (list.length < 0 || __builtin_add_overflow(total, list.length, &total)) return fail_range(lists);
            ends[i + 1] = total;
        }
    }
    items->count = (size_t)total;
    items->first = first;
    if (!are_adjacent) TD_TRY(pick_items(lists, ends, items));
    return enter_items(lists, items);
}

td_status td_cells_at_position(const td_cells *lists, uint64_t position, const td_place *place, uint8_t *lacking,
                               td_cells *items) {
    if (!td_arrow_is_list(lists->layout)) return td_cells_of_nulls(lists, place, items);
    TD_NEW(int64_t, picks, lists->count, lists->arena, lists->err);
    TD_NEW(uint8_t, nulls, lists->count, lists->arena, lists->err);
    TD_WORK_TILES(tile, lists->count, &lists->arena->work, lists->err) {
        for (size_t i = tile.first; i < tile.end; i++) {
            nulls[i] = td_cell_is_null(lists, i);
            if (nulls[i]) continue;
            range list = range_of(lists, i);
            if (list.length < 0) return fail_range(lists);
            if (position < (uint64_t)list.length)
                picks[i] = list.start + (int64_t)position;
            else
                nulls[i] = lacking[i] = 1;
        }
    }
    *items =
        (td_cells){.count = lists->count, .picks = picks, .place = place, .arena = lists->arena, .err = lists->err};
    if (memchr(nulls, 1, lists->count)) items->nulls = nulls;
    return enter_items(lists, items);
}
