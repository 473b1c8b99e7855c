#include "core/rows/column.h"

#include "core/tensor/move.h"

enum { FIRST_ROOM = 128, LARGEST_SPARE_ROOM = 16 << 10 };

void td_column_start(td_column *column, const td_declaration *input, td_arena *arena, td_error *err) {
    *column = (td_column){.input = input, .arena = arena, .err = err};
    const td_tensor *type = &input->type;
    if (type->ragged && type->rank == TD_UNKNOWN_RANK) column->row = (td_row_shape){1, {TD_UNKNOWN_SIZE}};
    if (type->rank == TD_UNKNOWN_RANK || type->rank == 0) return;

    /* A ragged type's first axis is a row's length; a dense type's first axis counts the rows. */
    int first = type->ragged ? 0 : 1;
    column->rank_is_fixed = true;
    column->row.rank = type->rank - first;
    for (int axis = first; axis < type->rank; axis++) column->row.extents[axis - first] = type->shape[axis];
}

static size_t filled_bytes(const td_column *column) {
    return column->elements.size - (size_t)(column->end - column->free);
}

/* The buffer grows by more than is asked for, so that most rows cost no call and no charge. */
bool td_column_make_room(td_column *column, size_t count) {
    size_t filled = filled_bytes(column);
    size_t spare = filled < LARGEST_SPARE_ROOM ? filled + FIRST_ROOM : LARGEST_SPARE_ROOM;
    uint64_t room = td_size_add(td_size_mul(count, td_dtype_size(column->input->type.dtype)), spare);
    column->elements.size = filled;
    column->free = td_buffer_grow(&column->elements, room, column->arena, column->err);
    column->end = column->free ? column->free + room : NULL;
    return column->free;
}

/* An empty list hides the axes below it, so its row may have a lower rank than the others. */
static bool hides_axes(const td_row_shape *shape) {
    return shape->rank > 0 && shape->extents[shape->rank - 1] == 0;
}

static bool rank_fits(const td_column *column, const td_row_shape *shape) {
    if (shape->rank < column->row.rank) return hides_axes(shape);
    return shape->rank == column->row.rank || !column->rank_is_fixed;
}

/* Fixes what the row is the first to show. False if it differs from what is fixed already. */
static bool adopt_shape(td_column *column, const td_row_shape *shape) {
    if (!rank_fits(column, shape)) return false;
    td_row_shape *row = &column->row;
    int first_shared = column->input->type.ragged ? 1 : 0;
    for (int axis = first_shared; axis < shape->rank && axis < row->rank; axis++)
        if (row->extents[axis] != TD_UNKNOWN_SIZE && row->extents[axis] != shape->extents[axis]) return false;
    for (int axis = first_shared; axis < shape->rank; axis++) row->extents[axis] = shape->extents[axis];
    if (shape->rank > row->rank) row->rank = shape->rank;
    if (!hides_axes(shape)) column->rank_is_fixed = true;
    return true;
}

static td_phrase describe(const td_row_shape *shape) {
    if (shape->rank == 0) return td_phrase_of("a single value");
    return td_phrase_of("a list of shape %s", td_extents_text(shape->extents, shape->rank, false).text);
}

static td_status fail_shape(const td_column *column, const td_row_shape *shape, const td_place *place) {
    td_column declared;
    td_column_start(&declared, column->input, column->arena, column->err);
    td_error_set(column->err, TD_ERR_SHAPE, place, "%s is %s, but ", td_place_text(place).text, describe(shape).text);
    if (adopt_shape(&declared, shape))
        return td_error_append(column->err, "each row before it is %s%s", describe(&column->row).text,
                               column->input->type.ragged ? "" : ", and the pipeline does not declare it ragged");
    if (column->input->type.rank == TD_UNKNOWN_RANK)
        return td_error_append(column->err, "input %s must be sequences, a list in each row",
                               column->input->name.bytes);
    return td_error_append(column->err, "the pipeline declares %s as %s, where each row is %s",
                           column->input->name.bytes, td_shape_text(&column->input->type).text,
                           describe(&declared.row).text);
}

static td_status add_offset(td_column *column, int64_t offset) {
    return td_buffer_append(&column->offsets, &offset, sizeof offset, column->arena, column->err);
}

static int64_t last_offset(const td_column *column) {
    return ((const int64_t *)(column->offsets.bytes + column->offsets.size))[-1];
}

static td_status end_sequence(td_column *column, int64_t length) {
    if (column->offsets.size == 0) TD_TRY(add_offset(column, 0));
    TD_TRY(add_offset(column, last_offset(column) + length));
    column->rows++;
    return TD_OK;
}

static td_status fail_nesting(const td_column *column, const td_place *place) {
    return td_fail(column->err, TD_ERR_SHAPE, place, "%s is nested too deeply: the highest rank is %d",
                   td_place_text(place).text, TD_MAX_RANK);
}

td_status td_column_end_row(td_column *column, const td_row_shape *shape, const td_place *place) {
    bool ragged = column->input->type.ragged;
    int highest_rank = ragged ? TD_MAX_RANK : TD_MAX_RANK - 1;
    if (shape->rank > highest_rank) return fail_nesting(column, place);
    bool is_lone_item = td_declares_vector(column->input) && shape->rank == 1 && shape->extents[0] == 1;
    if (!is_lone_item && !adopt_shape(column, shape)) return fail_shape(column, shape, place);
    if (ragged) return end_sequence(column, shape->extents[0]);
    column->rows++;
    return TD_OK;
}

td_status td_column_end_item(td_column *column, const td_row_shape *shape, const td_place *place) {
    if (shape->rank == 0 && column->rank_is_fixed && column->row.rank == 1) {
        column->items++;
        return TD_OK;
    }
    if (shape->rank >= TD_MAX_RANK) return fail_nesting(column, place);
    td_row_shape row = {shape->rank + 1, {1}};
    memcpy(row.extents + 1, shape->extents, (size_t)shape->rank * sizeof *shape->extents);
    if (adopt_shape(column, &row)) {
        column->items++;
        return TD_OK;
    }
    td_row_shape due = {column->row.rank - 1};
    memcpy(due.extents, column->row.extents + 1, (size_t)due.rank * sizeof *due.extents);
    return td_fail(column->err, TD_ERR_SHAPE, place, "%s is %s, but each item of input %s is %s",
                   td_place_text(place).text, describe(shape).text, column->input->name.bytes, describe(&due).text);
}

td_status td_column_end_items(td_column *column) {
    TD_TRY(end_sequence(column, column->items));
    column->items = 0;
    return TD_OK;
}

td_status td_column_count_defaults(td_column *column, int64_t row, uint64_t count) {
    if (count == 0) return TD_OK;
    column->defaults.count += count;
    return td_defaults_note(&column->defaults, (td_defaulted_rows){row, 1, .each = count}, column->arena, column->err);
}

/* Adds a row or an item that is all filler, in the shape of those before it or of the declaration, and gives that. */
static td_status add_filled(td_column *column, bool is_row, td_string written, td_row_shape *shape,
                            const td_place *place) {
    td_filler filler = td_filler_of(column->input, is_row);
    int first = is_row ? 0 : 1;
    *shape = (td_row_shape){column->row.rank - first};
    uint64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        shape->extents[axis] = column->row.extents[first + axis];
        if (shape->extents[axis] == TD_UNKNOWN_SIZE) filler.element = NULL;
        count = td_size_mul(count, (uint64_t)shape->extents[axis]);
    }
    if (!filler.element)
        return td_fail(column->err, TD_ERR_VALUE, place, "%s: %s %s", td_place_text(place).text,
                       td_excerpt(written).text, td_unfilled_text(column->input, is_row).text);
    void *room = td_column_add(column, count);
    if (!room) return td_failure(column->err);
    TD_TRY(td_column_count_defaults(column, td_column_held_rows(column), filler.is_default));
    size_t width = td_dtype_size(column->input->type.dtype);
    return td_move_fill(room, filler.element, width, count, column->arena, column->err);
}

td_status td_column_add_missing(td_column *column, td_string written, const td_place *place) {
    if (column->input->fallback.is_row) return td_column_add_gaps(column, 1, place);
    td_row_shape shape;
    TD_TRY(add_filled(column, true, written, &shape, place));
    return td_column_end_row(column, &shape, place);
}

td_status td_column_add_missing_item(td_column *column, td_string written, const td_place *place) {
    td_row_shape shape;
    TD_TRY(add_filled(column, false, written, &shape, place));
    return td_column_end_item(column, &shape, place);
}

static td_status note_default_rows(td_column *column, int64_t count) {
    const int64_t first = td_column_held_rows(column);
    if (count == 1) return td_defaults_note_row(&column->defaults, (size_t)first, column->arena, column->err);
    return td_defaults_note(&column->defaults, (td_defaulted_rows){first, count, .each = 1}, column->arena,
                            column->err);
}

td_status td_column_add_gaps(td_column *column, int64_t count, const td_place *place) {
    if (count <= 0) return TD_OK;
    const td_default *fallback = &column->input->fallback;
    size_t elements = td_tensor_count(&fallback->tensor), size = td_tensor_bytes(&fallback->tensor);
    char *room = td_column_add(column, td_size_mul((uint64_t)count, elements));
    if (!room) return td_failure(column->err);
    TD_TRY(td_work_charge(&column->arena->work, (uint64_t)count, column->err));
    column->defaults.count += (uint64_t)count;
    TD_TRY(note_default_rows(column, count));
    for (int64_t i = 0; i < count; i++) {
        memcpy(room + (size_t)i * size, fallback->tensor.data, size);
        TD_TRY(td_column_end_row(column, &fallback->row, place));
    }
    return TD_OK;
}

bool td_column_expect_rows(td_column *column, const td_tensor *tensor) {
    int first = tensor->ragged ? 0 : 1;
    td_row_shape shape = {tensor->rank - first};
    memcpy(shape.extents, tensor->shape + first, (size_t)shape.rank * sizeof *shape.extents);
    return adopt_shape(column, &shape);
}

/* A buffer with no capacity moves to memory of its own as soon as it grows. */
static td_buffer borrow(const void *bytes, size_t size) {
    return (td_buffer){.bytes = (char *)bytes, .size = size};
}

td_status td_column_add_rows(td_column *column, const td_tensor *tensor) {
    int64_t count = td_row_count(tensor);
    if (!column->elements.bytes && column->offsets.size == 0) {
        column->elements = borrow(tensor->data, td_tensor_bytes(tensor));
        if (tensor->ragged) column->offsets = borrow(tensor->offsets, (size_t)(count + 1) * sizeof(int64_t));
        column->rows += count;
        return TD_OK;
    }
    void *room = td_column_add(column, td_tensor_count(tensor));
    if (!room) return td_failure(column->err);
    if (!tensor->ragged) column->rows += count;
    for (int64_t i = 0; tensor->ragged && i < count; i++)
        TD_TRY(end_sequence(column, tensor->offsets[i + 1] - tensor->offsets[i]));
    return td_move_bytes(room, tensor->data, td_tensor_bytes(tensor), column->arena, column->err);
}

void td_column_set_mark(const td_column *column, td_column_mark *mark) {
    *mark = (td_column_mark){
        column->rows,           filled_bytes(column),  column->offsets.size, column->defaults.rows.size,
        column->defaults.count, column->rank_is_fixed, column->row};
}

void td_column_roll_back(td_column *column, const td_column_mark *mark) {
    if (column->free)
        column->free = column->elements.bytes + mark->filled;
    else
        column->elements.size = mark->filled;
    const size_t held_before = (size_t)td_column_held_rows(column);
    column->rows = mark->rows;
    const int64_t *omitted = (const int64_t *)column->omitted.bytes;
    size_t kept = column->omitted.size / sizeof *omitted;
    while (kept && omitted[kept - 1] >= mark->rows) kept--;
    column->omitted.size = kept * sizeof *omitted;
    column->items = 0;
    column->offsets.size = mark->offsets_size;
    td_defaults_forget_rows(&column->defaults, (size_t)td_column_held_rows(column), held_before + 1); /* one is begun */
    column->defaults.rows.size = mark->defaulted_rows_size;
    column->defaults.count = mark->default_count;
    column->rank_is_fixed = mark->rank_is_fixed;
    column->row = mark->row;
}

td_status td_column_omit_row(td_column *column) {
    TD_TRY(td_buffer_append(&column->omitted, &column->rows, sizeof column->rows, column->arena, column->err));
    column->rows++;
    return TD_OK;
}

td_status td_column_finish(td_column *column, td_tensor *tensor) {
    const td_tensor *type = &column->input->type;
    /* Even no elements have an address. */
    if (!column->elements.bytes && !td_column_add(column, 0)) return td_failure(column->err);
    *tensor = (td_tensor){.dtype = type->dtype, .ragged = type->ragged, .data = column->elements.bytes};
    if (!type->ragged) tensor->shape[tensor->rank++] = td_column_held_rows(column);
    for (int axis = 0; axis < column->row.rank; axis++) {
        int64_t extent = column->row.extents[axis];
        tensor->shape[tensor->rank++] = extent == TD_UNKNOWN_SIZE ? 0 : extent;
    }
    if (type->ragged) {
        if (column->offsets.size == 0) TD_TRY(add_offset(column, 0));
        tensor->batch = td_column_held_rows(column);
        tensor->offsets = (const int64_t *)column->offsets.bytes;
        tensor->shape[0] = last_offset(column);
    }
    return td_tensor_check_size(tensor, column->arena, column->err);
}
