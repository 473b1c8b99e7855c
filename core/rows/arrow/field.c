#include "core/rows/arrow/field.h"

#include "core/rows/arrow/elements.h"
#include "core/tensor/move.h"

enum { WORK_PER_ROW = 20 };

/* A field as lists of lists of elements. The lists of level 0 are the records' own, and the elements are at `depth`. */
typedef struct {
    td_gaps gaps; /* first, so that refuse_element finds the rest */
    td_arrow_lists levels[TD_MAX_RANK];
    int depth;
    td_tensor elements;
    size_t records;
    const td_place *place;
    td_column *column;
} nesting;

static size_t list_holding(const td_arrow_lists *lists, size_t item) {
    size_t low = 0, high = lists->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if ((size_t)lists->offsets[middle] <= item)
            low = middle;
        else
            high = middle;
    }
    return low;
}

td_status td_arrow_blame(const td_arrow_field *field, size_t cell) {
    return td_error_in_row(field->cells.err,
                           (int64_t)(field->starred.offsets ? list_holding(&field->starred, cell) : cell));
}

static int64_t record_holding(const nesting *n, size_t element) {
    for (int level = n->depth - 1; level >= 0; level--) element = list_holding(&n->levels[level], element);
    return (int64_t)element;
}

static td_status refuse_element(td_gaps *gaps, size_t index, td_status code, const char *problem) {
    const nesting *n = (const nesting *)gaps;
    td_error_set(gaps->err, code, n->place, "%s: %s", td_place_text(n->place).text, problem);
    return td_error_in_row(gaps->err, record_holding(n, index));
}

static td_status unnest(nesting *n, const td_arrow_field *field) {
    td_cells cells = field->cells;
    if (field->starred.offsets) n->levels[n->depth++] = field->starred;
    while (td_arrow_is_list(cells.layout)) {
        if (n->depth == TD_MAX_RANK)
            return td_fail(cells.err, TD_ERR_SHAPE, n->place, "column %s is nested too deeply: the highest rank is %d",
                           td_place_text(n->place).text, TD_MAX_RANK);
        td_cells lists = cells;
        td_arrow_lists *level = &n->levels[n->depth++];
        *level = (td_arrow_lists){lists.count, .nulls = lists.nulls};
        if (lists.layout.kind == TD_ARROW_FIXED_LIST) level->fixed_length = lists.layout.width;
        TD_TRY(td_cells_of_items(&lists, n->place, &level->offsets, &cells));
    }
    bool are_rows = n->depth == 0 || td_declares_vector(n->column->input);
    n->gaps = td_gaps_start(n->column->input, are_rows, cells.count, cells.arena, cells.err);
    n->gaps.refuse = refuse_element;
    return td_cells_elements(&cells, &n->gaps, &n->elements);
}

/* Of the marked records, which are yet to be added. */
static td_status count_default_rows(const nesting *n, const uint8_t *marks, uint64_t count) {
    td_column *column = n->column;
    column->defaults.count += count;
    const td_defaulted_rows rows = {td_column_held_rows(column), (int64_t)n->records, marks, 1};
    return count ? td_defaults_note(&column->defaults, rows, column->arena, column->err) : TD_OK;
}

static td_status count_default_elements(const nesting *n) {
    const td_gaps *gaps = &n->gaps;
    td_column *column = n->column;
    if (n->depth == 0 || !gaps->defaults_used || !column->defaults.notes_rows)
        return count_default_rows(n, gaps->marks, gaps->defaults_used);
    for (size_t i = 0; i < gaps->count; i++)
        if (gaps->marks[i])
            TD_TRY(td_column_count_defaults(column, td_column_held_rows(column) + record_holding(n, i), 1));
    return TD_OK;
}

static td_status fill_elements(nesting *n) {
    td_gaps *gaps = &n->gaps;
    if (gaps->marks && !td_filler_of(gaps->input, gaps->are_rows).element) {
        size_t first = (size_t)((const uint8_t *)memchr(gaps->marks, 1, gaps->count) - gaps->marks);
        td_phrase problem = td_phrase_of("a value %s", td_unfilled_text(gaps->input, gaps->are_rows).text);
        return refuse_element(gaps, first, TD_ERR_VALUE, problem.text);
    }
    TD_TRY(td_gaps_fill(gaps, &n->elements, n->place));
    return count_default_elements(n);
}

/* The length that the lists [first, end) share; -1 if they differ, or one is null. */
static int64_t shared_length(const td_arrow_lists *lists, size_t first, size_t end) {
    if (lists->nulls && memchr(lists->nulls + first, 1, end - first)) return -1;
    if (lists->fixed_length > 0) return (int64_t)lists->fixed_length;
    const int64_t *offsets = lists->offsets;
    int64_t length = offsets[first + 1] - offsets[first];
    for (size_t i = first + 1; i < end; i++)
        if (offsets[i + 1] - offsets[i] != length) return -1;
    return length;
}

/* Whether the elements lie as the input's tensor has them, so that no row needs a look of its own. */
static bool view_as_tensor(const nesting *n, td_tensor *tensor) {
    const td_declaration *input = n->column->input;
    const td_default *fallback = &input->fallback;
    *tensor = (td_tensor){.dtype = input->type.dtype, .rank = 1, .shape = {(int64_t)n->records}};
    tensor->data = n->elements.data;
    if (n->depth == 0) return !input->type.ragged && !(fallback->is_row && fallback->row.rank > 0);
    if (n->gaps.count == 0) return false;
    if (input->type.ragged) {
        bool default_is_empty = fallback->is_row && fallback->row.rank == 1 && fallback->row.extents[0] == 0;
        if (n->levels[0].nulls && !default_is_empty) return false;
        tensor->ragged = true;
        tensor->batch = (int64_t)n->records;
        tensor->offsets = n->levels[0].offsets;
        tensor->shape[0] = tensor->offsets[n->records];
    }
    for (int level = tensor->ragged; level < n->depth; level++) {
        int64_t length = shared_length(&n->levels[level], 0, n->levels[level].count);
        if (length < 0 || tensor->rank == TD_MAX_RANK) return false;
        tensor->shape[tensor->rank++] = length;
    }
    return true;
}

static bool is_missing(const nesting *n, int level, size_t i) {
    if (level == n->depth) return td_is_gap(&n->gaps, i);
    return n->levels[level].nulls && n->levels[level].nulls[i];
}

/* Adds the elements of one value of a level to the column, and gives its shape. */
static td_status add_value(const nesting *n, int level, size_t first, td_row_shape *shape) {
    td_column *column = n->column;
    size_t end = first + 1;
    for (shape->rank = 0; level < n->depth && first < end; level++) {
        const td_arrow_lists *lists = &n->levels[level];
        int64_t length = shared_length(lists, first, end);
        if (length < 0)
            return td_fail(column->err, TD_ERR_SHAPE, n->place,
                           "the lists in %s differ in length, or one is null; only its own length may vary",
                           td_place_text(n->place).text);
        shape->extents[shape->rank++] = length;
        first = (size_t)lists->offsets[first];
        end = (size_t)lists->offsets[end];
    }
    if (first == end) return TD_OK;
    void *room = td_column_add(column, end - first);
    if (!room) return td_failure(column->err);
    size_t width = td_dtype_size(n->elements.dtype);
    return td_move_bytes(room, (const char *)n->elements.data + first * width, (end - first) * width, column->arena,
                         column->err);
}

static td_status add_item(const nesting *n, size_t item) {
    if (is_missing(n, 1, item)) return td_column_add_missing_item(n->column, td_str("a value"), n->place);
    td_row_shape shape;
    TD_TRY(add_value(n, 1, item, &shape));
    return td_column_end_item(n->column, &shape, n->place);
}

static td_status add_row(const nesting *n, size_t record) {
    td_column *column = n->column;
    TD_TRY(td_work_charge(&column->arena->work, WORK_PER_ROW, column->err));
    if (is_missing(n, 0, record)) return td_column_add_missing(column, td_str("a value"), n->place);
    bool are_plain_items = n->depth == 1 && !n->gaps.marks && column->rank_is_fixed && column->row.rank == 1;
    if (td_reads_items(column->input) && !are_plain_items) {
        const int64_t *offsets = n->levels[0].offsets;
        for (int64_t item = offsets[record]; item < offsets[record + 1]; item++) {
            TD_TRY(td_work_charge(&column->arena->work, WORK_PER_ROW, column->err));
            TD_TRY(add_item(n, (size_t)item));
        }
        return td_column_end_items(column);
    }
    td_row_shape shape;
    TD_TRY(add_value(n, 0, record, &shape));
    return td_column_end_row(column, &shape, n->place);
}

static td_status read_rows(nesting *n) {
    td_tensor tensor;
    if (view_as_tensor(n, &tensor) && td_column_expect_rows(n->column, &tensor)) {
        const uint8_t *null_rows = n->depth ? n->levels[0].nulls : NULL;
        uint64_t null_count = 0;
        for (size_t i = 0; null_rows && i < n->records; i++) null_count += null_rows[i];
        TD_TRY(count_default_rows(n, null_rows, null_count));
        TD_TRY(fill_elements(n));
        return td_column_add_rows(n->column, &tensor);
    }
    /* An element that is a whole row, or a whole item of a "*", may stand for more than one: the column fills it. */
    if (n->depth > td_reads_items(n->column->input)) TD_TRY(fill_elements(n));
    for (size_t record = 0; record < n->records; record++)
        if (add_row(n, record) != TD_OK) return td_error_in_row(n->column->err, (int64_t)record);
    return TD_OK;
}

td_status td_arrow_shape_empty_column(td_column *column, const td_row_shape *row) {
    static const int64_t nothing[1];
    const td_tensor *type = &column->input->type;
    td_tensor tensor = {.dtype = type->dtype, .rank = 1, .ragged = type->ragged, .data = (void *)nothing};
    if (tensor.ragged) tensor.offsets = nothing;
    if (row->rank - tensor.ragged >= TD_MAX_RANK) return TD_OK;
    for (int axis = tensor.ragged; axis < row->rank; axis++) tensor.shape[tensor.rank++] = row->extents[axis];
    return td_column_expect_rows(column, &tensor) ? td_column_add_rows(column, &tensor) : TD_OK;
}

static td_status read_no_rows(const nesting *n) {
    td_row_shape row = {n->depth};
    for (int level = n->column->input->type.ragged; level < n->depth; level++) {
        row.extents[level] = (int64_t)n->levels[level].fixed_length;
        if (!row.extents[level]) return TD_OK;
    }
    return td_arrow_shape_empty_column(n->column, &row);
}

static size_t records_of(const td_arrow_field *field) {
    return field->starred.offsets ? field->starred.count : field->cells.count;
}

td_status td_arrow_add_field(const td_arrow_field *field, td_column *column) {
    nesting n = {.records = records_of(field), .place = field->cells.place, .column = column};
    TD_TRY(unnest(&n, field));
    if (n.records) return read_rows(&n);
    return field->cells.layout.kind == TD_ARROW_NULL ? TD_OK : read_no_rows(&n);
}

td_status td_arrow_read_field(const td_arrow_field *field, td_records *into, size_t input) {
    size_t records = records_of(field);
    const uint8_t *lacking = field->absent ? memchr(field->absent, 1, records) : NULL;
    if (lacking && !memchr(field->absent, 0, records)) return TD_OK;
    td_column *column;
    TD_TRY(td_records_column(into, input, &column));
    if (lacking && !td_record_may_lack(column->input)) {
        const td_place *place = field->cells.place;
        td_error_set(column->err, TD_ERR_ARG, place, "it has no field %s, and %s", td_place_text(place).text,
                     td_absence_text(column->input).text);
        return td_error_in_row(column->err, lacking - field->absent);
    }
    return td_arrow_add_field(field, column);
}
