#include "core/rows/arrow/read.h"

#include "core/rows/arrow/field.h"
#include "core/rows/arrow/kept.h"
#include "core/rows/arrow/sifted_field.h"
#include "core/rows/records.h"

/* Follows the pipeline's paths down a batch, once for all its records. */
typedef struct {
    td_records *records;
    const struct ArrowSchema *schema;
    const struct ArrowArray *batch;
    bool *reached;     /* for each node */
    bool *named;       /* for each node: the schema has it, under its exact name */
    bool *is_rejected; /* for each record, while fields reject their own bad ones; else NULL */
} walk;

static td_status read_node(walk *w, const td_path_node *node, const td_arrow_field *field);

static td_string child_name(const td_cells *structs, int64_t child) {
    const char *name = structs->schema->children[child]->name;
    return td_str(name ? name : "");
}

/* A place can be reached again by a repeated name, or after its dotted name. That is harmless only below nulls. */
static td_status check_not_given(const td_cells *holders, const td_place *place) {
    if (td_cells_first_value(holders) == holders->count) return TD_OK;
    return td_fail(holders->err, TD_ERR_ARG, place, "column %s is given twice", td_place_text(place).text);
}

static td_status read_child(walk *w, const td_path_node *node, const td_arrow_field *structs, int64_t child) {
    td_place place = {structs->cells.place, child_name(&structs->cells, child)};
    if (w->reached[node->number]) return check_not_given(&structs->cells, &place);
    td_arrow_field field = *structs;
    TD_TRY(td_cells_of_field(&structs->cells, child, &place, &field.cells));
    return read_node(w, node, &field);
}

/* Flags what a struct holds, so that a column user_age is no near miss beside a column user that has an age. */
static void flag_named(walk *w, const td_path_node *node, const struct ArrowSchema *schema) {
    if (!node) return;
    w->named[node->number] = true;
    for (int64_t i = 0; schema->children && i < schema->n_children; i++) {
        const struct ArrowSchema *child = schema->children[i];
        if (child && child->name) flag_named(w, td_path_find(node, td_str(child->name)), child);
    }
}

/* The deepest places go first, so that a column user.age counts for more than a null in the column user. */
static td_status read_children(walk *w, const td_path_node *object, const td_arrow_field *structs) {
    const td_cells *cells = &structs->cells;
    int64_t count = cells->schema->n_children;
    TD_NEW(td_path_member, children, (size_t)count, cells->arena, cells->err);
    for (int64_t i = 0; i < count; i++)
        children[i] = (td_path_member){child_name(cells, i), td_path_find(object, child_name(cells, i))};
    for (int64_t i = 0; i < count; i++) flag_named(w, children[i].node, cells->schema->children[i]);
    TD_TRY(td_match_columns(w->records->inputs, object, cells->place, children, (size_t)count, w->named));
    int deepest = 0;
    for (int64_t i = 0; i < count; i++)
        if (children[i].node && children[i].node->depth > deepest) deepest = children[i].node->depth;
    for (int depth = deepest; depth > object->depth; depth--)
        for (int64_t i = 0; i < count; i++)
            if (children[i].node && children[i].node->depth == depth)
                TD_TRY(read_child(w, children[i].node, structs, i));
    return TD_OK;
}

/* Reads a member that is no field of a struct: an item by its position, or one that the type does not have. */
static td_status read_other_member(walk *w, const td_path_member *member, const td_arrow_field *parent) {
    const td_cells *holders = &parent->cells;
    td_place place = {holders->place, member->name};
    td_arrow_field field = *parent;
    TD_NEW(uint8_t, lacking, holders->count, holders->arena, holders->err);
    uint64_t position;
    if (td_arrow_is_list(holders->layout) && td_parse_digits(member->name, &position)) {
        TD_TRY(td_cells_at_position(holders, position, &place, lacking, &field.cells));
    } else {
        TD_TRY(td_cells_of_nulls(holders, &place, &field.cells));
        for (size_t i = 0; i < holders->count; i++) lacking[i] = !td_cell_is_null(holders, i);
    }
    if (w->reached[member->node->number]) return check_not_given(&field.cells, &place);
    if (!member->node->within_items) { /* where an absent value is only a missing item */
        for (size_t i = 0; parent->absent && i < holders->count; i++) lacking[i] |= parent->absent[i];
        field.absent = lacking;
    }
    return read_node(w, member->node, &field);
}

static td_status read_items(walk *w, const td_path_node *items, const td_arrow_field *lists) {
    td_place place = td_place_key(lists->cells.place, "*");
    td_arrow_field field = {.starred = {lists->cells.count, .nulls = lists->cells.nulls}, .absent = lists->absent};
    TD_TRY(td_cells_of_items(&lists->cells, &place, &field.starred.offsets, &field.cells));
    return read_node(w, items, &field);
}

/* As in JSON, a null passes for any kind of value. */
static td_status check_kind(const td_path_node *node, const td_arrow_field *field) {
    const td_cells *cells = &field->cells;
    bool is_list = td_arrow_is_list(cells->layout);
    if (is_list ? !node->has_names : cells->layout.kind == TD_ARROW_STRUCT && !node->items) return TD_OK;
    size_t first = td_cells_first_value(cells);
    if (first == cells->count) return TD_OK;
    bool is_list_due = !is_list && (node->items || !node->has_names);
    td_error_set(cells->err, TD_ERR_ARG, cells->place, "%s must be %s, but has the Arrow format %s",
                 td_place_text(cells->place).text, is_list_due ? "a list" : "a struct",
                 td_quote(td_str(cells->schema->format)).text);
    return td_arrow_blame(field, first);
}

static td_status read_input(const walk *w, const td_arrow_field *field, size_t input) {
    if (w->is_rejected) return td_arrow_sift_field(field, w->records, input, w->is_rejected);
    return td_arrow_read_field(field, w->records, input);
}

static td_status read_node(walk *w, const td_path_node *node, const td_arrow_field *field) {
    w->reached[node->number] = true;
    if (!field->absent) w->records->nodes[node->number].seen_in = w->records->scope;
    for (size_t i = 0; i < node->reader_count; i++) TD_TRY(read_input(w, field, node->inputs[i]));
    if (node->reader_count == node->input_count) return TD_OK;
    TD_TRY(check_kind(node, field));
    if (field->cells.nulls && !field->absent) w->records->inputs->has_input = true; /* as in td_records_miss */
    bool is_struct = field->cells.layout.kind == TD_ARROW_STRUCT;
    if (is_struct) TD_TRY(read_children(w, node, field));
    for (size_t i = 0; i < node->member_count; i++)
        if (!is_struct || !w->reached[node->members[i].node->number])
            TD_TRY(read_other_member(w, &node->members[i], field));
    return node->items ? read_items(w, node->items, field) : TD_OK;
}

static td_status read_rows(walk *w, int64_t first, int64_t end) {
    td_records *records = w->records;
    const td_paths *paths = &records->stored->paths;
    memset(w->reached, 0, paths->node_count * sizeof *w->reached);
    td_arrow_field rows = {0};
    size_t count = (size_t)(end - first);
    TD_TRY(td_cells_of_batch(w->schema, w->batch, first, count, &rows.cells, records->arena, records->err));
    if (rows.cells.nulls) {
        td_error_set(records->err, TD_ERR_ARG, NULL, "it is null, where a struct is due");
        return td_arrow_blame(&rows, (size_t)((const uint8_t *)memchr(rows.cells.nulls, 1, count) - rows.cells.nulls));
    }
    TD_TRY(read_children(w, paths->root, &rows));
    for (size_t i = 0; count == 0 && i < records->stored->input_count; i++) {
        td_column *column = &records->columns[i];
        if (column->input->fallback.is_row && !column->elements.bytes)
            TD_TRY(td_arrow_shape_empty_column(column, &column->input->fallback.row));
    }
    return TD_OK;
}

static td_status try_rows(void *context, int64_t first, int64_t end, int64_t *suspect) {
    walk *w = context;
    TD_TRY(td_records_mark(w->records));
    td_status status = read_rows(w, first, end);
    if (status == TD_OK) {
        w->records->count += end - first;
        return TD_OK;
    }
    if (w->records->err->row >= 0) *suspect = first + w->records->err->row;
    td_records_roll_back(w->records);
    return status;
}

/* A refusal that names no row is the batch's own, such as that of a column's name or type. */
static td_status reject_row(void *context, int64_t row, td_status status) {
    (void)row;
    td_records *records = ((walk *)context)->records;
    return records->err->row >= 0 ? td_records_reject(records, status) : status;
}

/* Reads the batch with each field rejecting its own bad records, or else leaves all as it was. With no good record to
 * agree with, the bad ones would fix the shapes for the next batch. */
static td_status sift_fields(walk w, bool *is_read) {
    td_records *records = w.records;
    const size_t count = (size_t)w.batch->length, rejected_before = records->inputs->rejections.size;
    TD_NEW(bool, is_rejected, count, records->arena, records->err);
    w.is_rejected = is_rejected;
    TD_TRY(td_records_mark(records));
    td_status status = read_rows(&w, 0, w.batch->length);
    *is_read = status == TD_OK && memchr(is_rejected, false, count);
    if (*is_read) {
        records->count += w.batch->length;
        return TD_OK;
    }
    td_records_roll_back(records);
    records->inputs->rejections.size = rejected_before;
    return td_is_refusal(status) ? TD_OK : status;
}

static td_status check_batch(const td_inputs *inputs, const struct ArrowSchema *schema,
                             const struct ArrowArray *batch) {
    if (!schema || !batch || !schema->release || !batch->release)
        return td_arrow_fail_malformed(NULL, "it is NULL, or has been released", inputs->err);
    if (schema->format && strcmp(schema->format, "+s") == 0) return TD_OK;
    return td_fail(inputs->err, TD_ERR_ARG, NULL, "a batch of records is an Arrow struct array, not one of format %s",
                   td_quote(td_str(schema->format ? schema->format : "")).text);
}

td_status td_read_arrow_batch(td_records *records, const struct ArrowSchema *schema, const struct ArrowArray *batch) {
    TD_TRY(check_batch(records->inputs, schema, batch));
    TD_TRY(td_keep_arrow_columns(records->inputs, schema, batch));
    size_t node_count = records->stored->paths.node_count;
    TD_NEW(bool, flags, 2 * node_count, records->arena, records->err);
    walk w = {records, schema, batch, flags, flags + node_count};
    records->inputs->is_table = true;
    bool is_read = false;
    if (records->inputs->options.skips_bad_records && batch->length > 0) TD_TRY(sift_fields(w, &is_read));
    if (is_read) return TD_OK;
    int64_t suspect = -1;
    td_status status = try_rows(&w, 0, batch->length, &suspect);
    /* Columns are read one after another, so a later one may have a fault in an earlier record. */
    if (!td_is_refusal(status) || suspect < 0) return status;
    return td_search_rows(&(td_search){try_rows, reject_row, &w}, batch->length, suspect);
}

td_status td_read_arrow(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch) {
    if (!inputs->stored) return td_fail(inputs->err, TD_ERR_ARG, NULL, "only a stored pipeline reads records");
    td_records records;
    TD_TRY(td_records_start(&records, inputs, &td_place_records));
    TD_TRY(td_read_arrow_batch(&records, schema, batch));
    TD_TRY(td_records_finish(&records));
    return td_require_input(inputs, records.list, "");
}
