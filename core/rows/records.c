#include "core/rows/records.h"

#include "core/base/names.h"

#include <inttypes.h>

enum { WORK_PER_MARK = 4 };

const td_place td_place_records = {.key = {"records", 7}, .holds_rows = true};

const td_place td_place_rows = {.key = {"", 0}, .implied = true, .holds_rows = true};

td_status td_records_start(td_records *records, td_inputs *inputs, const td_place *list) {
    const td_stored *stored = inputs->stored;
    if (inputs->has_records)
        return td_fail(inputs->err, TD_ERR_ARG, list, "%s: the body has records twice", td_place_text(list).text);
    inputs->has_records = true;
    td_column *columns = td_arena_alloc(inputs->arena, stored->input_count, sizeof *columns, inputs->err);
    if (!columns) return td_failure(inputs->err);
    for (size_t i = 0; i < stored->input_count; i++) td_inputs_start_column(inputs, &stored->inputs[i], &columns[i]);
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

td_phrase td_field_name(const td_path *path) {
    place_chain chain;
    return td_place_text(place_of(path, NULL, chain));
}

static td_status fill_absent(td_records *records, td_column *column) {
    td_place lacking = td_records_place_of(records, column->rows);
    place_chain chain;
    const td_place *field = place_of(&column->input->path, &lacking, chain);
    if (td_record_may_lack(column->input)) return td_column_add_gaps(column, records->count - column->rows, field);
    return td_fail(records->err, TD_ERR_ARG, field, "%s has no field %s, and %s", td_place_text(&lacking).text,
                   td_field_name(&column->input->path).text, td_absence_text(column->input).text);
}

/* Rejects each record that the column was left behind by. */
static td_status reject_lacking(td_records *records, td_column *column) {
    while (column->rows < records->count) {
        TD_TRY(td_reject_row(records->inputs, column->rows, fill_absent(records, column)));
        TD_TRY(td_column_omit_row(column));
    }
    return TD_OK;
}

td_status td_records_catch_up(td_records *records, td_column *column) {
    bool rejects = records->inputs->options.skips_bad_records && !td_record_may_lack(column->input);
    td_status status = rejects ? reject_lacking(records, column) : fill_absent(records, column);
    if (status != TD_OK) records->stuck = column;
    if (records->marks) td_column_set_mark(column, &records->marks[column - records->columns]);
    return status;
}

td_status td_records_mark(td_records *records) {
    size_t count = records->stored->input_count;
    if (!records->marks) records->marks = td_arena_alloc(records->arena, count, sizeof *records->marks, records->err);
    if (!records->marks) return td_failure(records->err);
    for (size_t i = 0; i < count; i++) td_column_set_mark(&records->columns[i], &records->marks[i]);
    return td_work_progress(&records->arena->work, count * WORK_PER_MARK, records->err);
}

void td_records_roll_back(td_records *records) {
    for (size_t i = 0; i < records->stored->input_count; i++)
        td_column_roll_back(&records->columns[i], &records->marks[i]);
    records->missing_nodes.size = 0;
}

td_status td_records_note_start(td_records *records, const char *start) {
    enum { STARTS_AT_ONCE = 32 };
    td_inputs *inputs = records->inputs;
    if (inputs->text.bytes) {
        td_buffer *starts = &inputs->record_starts;
        bool is_full = starts->size == (size_t)records->count * sizeof start;
        if (is_full && !td_buffer_grow(starts, STARTS_AT_ONCE * sizeof start, records->arena, records->err))
            return td_failure(records->err);
        ((const char **)starts->bytes)[records->count] = start;
    }
    return TD_OK;
}

td_status td_records_begin_record(td_records *records, const char *start) {
    TD_TRY(td_records_note_start(records, start));
    return records->inputs->options.skips_bad_records ? td_records_mark(records) : TD_OK;
}

const td_common_field *td_find_common_field(const td_read_options *options, td_string name) {
    for (size_t i = 0; i < options->common_count; i++)
        if (td_string_equal(options->common_fields[i].name, name)) return &options->common_fields[i];
    return NULL;
}

td_status td_start_kept_fields(td_records *records, td_kept_field **fields) {
    td_inputs *inputs = records->inputs;
    const td_read_options *options = &inputs->options;
    inputs->kept_fields.size = (size_t)records->count * options->kept_count * sizeof **fields;
    *fields = td_buffer_grow(&inputs->kept_fields, options->kept_count * sizeof **fields, records->arena, records->err);
    if (!*fields) return td_failure(records->err);
    for (size_t i = 0; i < options->kept_count; i++) {
        const td_common_field *common = td_find_common_field(options, options->kept_names[i]);
        (*fields)[i] = (td_kept_field){0};
        if (common)
            (*fields)[i] = common->text.bytes ? (td_kept_field){common->text} : (td_kept_field){td_str("null"), true};
    }
    return TD_OK;
}

td_status td_records_miss(td_records *records, const td_path_node *node) {
    records->inputs->has_input = true;
    return td_buffer_append(&records->missing_nodes, &node, sizeof(const td_path_node *), records->arena, records->err);
}

static td_status fill_below(td_records *records, const td_path_node *node) {
    td_place record = td_records_place(records);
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

/* A record that lacks a field is found out only when a later one has it, and yet is the first at fault. */
static td_status blame_first(td_records *records, td_status status) {
    if (!td_is_refusal(status)) return status;
    const td_column *stuck = records->stuck;
    for (size_t i = 0; i < records->stored->input_count; i++) {
        td_column *column = &records->columns[i];
        bool is_behind = column->rows > 0 && column->rows < (stuck ? stuck->rows : records->count);
        if (!is_behind || td_record_may_lack(column->input) || records->inputs->options.skips_bad_records) continue;
        status = fill_absent(records, column);
        stuck = column;
    }
    return td_blame_row(records->inputs, stuck ? stuck->rows : records->count, status);
}

td_status td_records_reject(td_records *records, td_status status) {
    if (!records->inputs->options.skips_bad_records || records->stuck) return blame_first(records, status);
    TD_TRY(td_reject_row(records->inputs, records->count, status));
    td_records_roll_back(records);
    for (size_t i = 0; i < records->stored->input_count; i++)
        if (records->columns[i].rows == records->count) TD_TRY(td_column_omit_row(&records->columns[i]));
    return td_records_end_record(records);
}

/* A list may rightly be too short for the position that is read. An object with no input in it is likely a slip. */
static bool had_value_below(const td_records *records, const td_path_node *parent) {
    for (size_t i = 0; i < parent->member_count; i++) {
        const td_path_node *node = parent->members[i].node;
        if ((records->nodes[node->number].seen_in && !node->has_names) || had_value_below(records, node)) return true;
    }
    return false;
}

td_status td_records_finish(td_records *records) {
    td_inputs *inputs = records->inputs;
    inputs->record_count = records->count;
    inputs->has_input = inputs->has_input || had_value_below(records, records->stored->paths.root);
    for (size_t i = 0; i < records->stored->input_count; i++) {
        td_column *column = &records->columns[i];
        bool has_only_its_shape = records->count == 0 && column->elements.bytes;
        if (td_column_held_rows(column) == 0 && !has_only_its_shape) continue;
        TD_TRY(blame_first(records, td_records_column(records, i, &column)));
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
        td_hint_offer(&hint, td_str(td_field_name(&stored->inputs[i].path).text));
    return td_phrase_of("%s%s", hint.all.text, hint.listed < stored->input_count ? ", ..." : "");
}

td_status td_require_input(const td_inputs *inputs, const td_place *list, const char *cause) {
    const td_stored *stored = inputs->stored;
    if (inputs->has_input || inputs->record_count == 0 || stored->input_count == 0) return TD_OK;
    if (inputs->options.first_record > 0 || inputs->rejections.size) return TD_OK; /* other records may have had one */
    return td_fail(inputs->err, TD_ERR_ARG, list, "no record has any input of pipeline %s, which reads %s%s",
                   stored->name, td_field_names_text(stored).text, cause);
}
