#include "core/rows/records.h"

#include "core/base/names.h"

#include <inttypes.h>

const td_place td_place_records = {.key = {"records", 7}, .holds_rows = true};

td_status td_records_start(td_records *records, td_inputs *inputs, const td_place *list) {
    const td_stored *stored = inputs->stored;
    if (inputs->has_records)
        return td_fail(inputs->err, TD_ERR_ARG, list, "%s: the body has records twice", td_place_text(list).text);
    inputs->has_records = true;
    td_column *columns = td_arena_alloc(inputs->arena, stored->input_count, sizeof *columns, inputs->err);
    if (!columns) return td_failure(inputs->err);
    for (size_t i = 0; i < stored->input_count; i++)
        td_column_start(&columns[i], &stored->inputs[i], inputs->arena, inputs->err);
    TD_NEW(td_node_state, nodes, stored->paths.node_count, inputs->arena, inputs->err);
    *records = (td_records){inputs,
                            stored,
                            list,
                            .columns = columns,
                            .nodes = nodes,
                            .scope = 1,
                            .last_scope = 1,
                            .arena = inputs->arena,
                            .err = inputs->err};
    return TD_OK;
}

typedef td_place place_chain[TD_DEEPEST_PATH];

/* The place of an input's value, or of its list, inside `record`. */
static const td_place *place_of(const td_path *path, const td_place *record, place_chain chain) {
    for (int level = 0; level < path->list_depth; level++)
        chain[level] = (td_place){level ? &chain[level - 1] : record, path->keys[level]};
    return &chain[path->list_depth - 1];
}

static td_phrase field_name(const td_path *path) {
    place_chain chain;
    return td_place_text(place_of(path, NULL, chain));
}

static td_place record_place(const td_records *records, int64_t record) {
    return (td_place){.parent = records->list, .index = record};
}

static td_status fill_absent(td_records *records, td_column *column) {
    td_place lacking = record_place(records, column->rows);
    place_chain chain;
    const td_place *field = place_of(&column->input->path, &lacking, chain);
    if (column->input->fallback.is_row) return td_column_add_gaps(column, records->count - column->rows, field);
    return td_fail(records->err, TD_ERR_ARG, field, "%s has no field %s, and the pipeline gives it no default",
                   td_place_text(&lacking).text, field_name(&column->input->path).text);
}

td_status td_records_catch_up(td_records *records, td_column *column) {
    td_status status = fill_absent(records, column);
    if (status != TD_OK) records->stuck = column;
    return status;
}

td_status td_records_miss(td_records *records, const td_path_node *node) {
    return td_buffer_append(&records->missing_nodes, &node, sizeof(const td_path_node *), records->arena, records->err);
}

static td_status fill_below(td_records *records, const td_path_node *node) {
    td_place record = record_place(records, records->count);
    for (size_t i = node->reader_count; i < node->input_count; i++) {
        td_column *column = &records->columns[node->inputs[i]];
        if (column->rows > records->count) continue;
        TD_TRY(td_records_column(records, node->inputs[i], &column));
        place_chain chain;
        const td_place *place = place_of(&column->input->path, &record, chain);
        bool is_on_the_way = node->depth < column->input->path.list_depth;
        TD_TRY(td_column_add_missing(column, td_str(is_on_the_way ? "a null on the way to it" : "null"), place));
    }
    return TD_OK;
}

td_status td_records_end_record(td_records *records) {
    const td_path_node *const *missing = (const td_path_node *const *)records->missing_nodes.bytes;
    for (size_t i = 0; i < records->missing_nodes.size / sizeof(const td_path_node *); i++)
        TD_TRY(fill_below(records, missing[i]));
    records->missing_nodes.size = 0;
    records->count++;
    records->scope = ++records->last_scope;
    return TD_OK;
}

td_status td_records_blame(const td_records *records, td_status status) {
    if (td_is_refusal(status) && status != TD_ERR_MALFORMED)
        records->err->record = records->stuck ? records->stuck->rows : records->count;
    return status;
}

td_status td_records_finish(td_records *records) {
    td_inputs *inputs = records->inputs;
    inputs->record_count = records->count;
    for (size_t i = 0; i < records->stored->input_count; i++) {
        td_column *column = &records->columns[i];
        if (column->rows == 0) continue;
        TD_TRY(td_records_blame(records, td_records_column(records, i, &column)));
        td_value *value = td_inputs_add(inputs, column->input->name);
        if (!value) return td_failure(records->err);
        value->place = *records->list;
        TD_TRY(td_inputs_take_column(inputs, column, value));
    }
    return TD_OK;
}

td_phrase td_field_names_text(const td_stored *stored) {
    td_hint hint = {.typed = td_str("")};
    for (size_t i = 0; i < stored->input_count && hint.listed == hint.offered; i++)
        td_hint_offer(&hint, td_str(field_name(&stored->inputs[i].path).text));
    return td_phrase_of("%s%s", hint.all.text, hint.listed < stored->input_count ? ", ..." : "");
}

td_status td_records_require_input(const td_records *records, const char *cause) {
    const td_stored *stored = records->stored;
    if (records->count == 0 || stored->input_count == 0) return TD_OK;
    for (size_t i = 0; i < stored->input_count; i++)
        if (records->columns[i].rows > 0) return TD_OK;
    return td_fail(records->err, TD_ERR_ARG, records->list, "no record has any input of pipeline %s, which reads %s%s",
                   stored->name, td_field_names_text(stored).text, cause);
}

td_status td_records_check_unread(const td_records *records, const td_path_node *parent, const td_place *place) {
    if (parent->ignores_extra_fields) return TD_OK;
    const td_stored *stored = records->stored;
    td_error_set(records->err, TD_ERR_ARG, place, "%s: pipeline %s has no input %s%s", td_place_text(place).text,
                 stored->name, parent->depth ? "that reads " : "", td_quote(place->key).text);
    int64_t named = parent->depth ? -1 : td_index_find(&stored->input_names, place->key);
    if (named >= 0)
        return td_error_append(records->err, " here; in a record, that input is read from %s",
                               td_excerpt(stored->inputs[named].path.written).text);
    td_hint hint = {.typed = place->key};
    for (size_t i = 0; i < parent->member_count; i++) td_hint_offer(&hint, parent->members[i].name);
    return td_error_append(records->err, "%s", td_hint_text(&hint).text);
}
