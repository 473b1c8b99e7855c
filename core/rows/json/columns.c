#include "core/rows/json/columns.h"

#include "core/io/flat.h"
#include "core/rows/json/cell.h"
#include "core/rows/json/kept.h"
#include "core/rows/json/record.h"
#include "core/rows/whole.h"

typedef struct {
    td_inputs *inputs;
    td_column column;
} row_reader;

static td_status visit_row(td_json *json, const td_place *place, void *context) {
    row_reader *reader = context;
    td_column_mark mark;
    td_column_set_mark(&reader->column, &mark);
    td_json own = {json->at, json->at, json->end, json->arena, json->err, .escapes_bytes = json->escapes_bytes};
    td_status status = td_read_json_row(&reader->column, &own, place);
    if (status == TD_OK) {
        json->at = own.at;
        return TD_OK;
    }
    status = td_pass_refused_json(json, own.begin, place, status);
    if (td_is_syntax_error(json->err) || !reader->inputs->stored->row_wise) return status;
    TD_TRY(td_reject_row(reader->inputs, place->index, status));
    td_column_roll_back(&reader->column, &mark);
    return td_column_omit_row(&reader->column);
}

static td_status read_rows(td_inputs *inputs, td_json *json, const td_place *place, const td_declaration *input,
                           td_value *value) {
    row_reader reader = {inputs};
    td_inputs_start_column(inputs, input, &reader.column);
    TD_TRY(td_json_array(json, place, visit_row, &reader));
    return td_inputs_take_column(inputs, &reader.column, value);
}

td_status td_read_json_rows(td_inputs *inputs, td_json *json, const td_place *place, const td_declaration *input) {
    td_value *value = td_inputs_add(inputs, input->name);
    if (!value) return td_failure(json->err);
    value->place = *place;
    return read_rows(inputs, json, place, input, value);
}

/* Whether a flat list with nulls is a column whose rows are lists, all of them missing. */
static bool has_missing_lists(const td_declaration *input, const td_value *value) {
    return value->bare->has & TD_HAS_NULL && value->tensor.rank == 1 && !value->tensor.ragged &&
           input->fallback.is_row && input->fallback.row.rank > 0;
}

/* A job that skips bad records must know of them now, while it can still go back to the rows. */
static td_status take_now(td_inputs *inputs, const td_declaration *input, td_value *value) {
    td_defaults_taken defaults = td_inputs_no_defaults(inputs);
    TD_TRY(td_take_whole(input, value, &defaults, inputs->arena, inputs->err));
    value->is_column = true;
    return td_inputs_count_defaults(inputs, input, defaults);
}

/* A column is read as any tensor is, which is quicker. That reader refuses a missing row among lists, and skips no bad
 * row, so a refusal is read again, row by row. */
static td_status read_column(td_inputs *inputs, td_json *json, const td_place *place, const td_declaration *input,
                             bool skips, td_value *value) {
    td_json start = *json;
    td_status status = td_json_read_value(json, place, value);
    if (status == TD_OK && has_missing_lists(input, value)) status = TD_ERR_SHAPE;
    if (status == TD_OK && skips) status = take_now(inputs, input, value);
    if (!td_is_refusal(status)) return status;
    *json = start;
    return read_rows(inputs, json, place, input, value);
}

static td_status fail_records(td_error *err, const char *found) {
    return td_fail(err, TD_ERR_ARG, &td_place_inputs,
                   "\"inputs\" %s; send rows as {\"records\":[{\"NAME\":...},...]}, or columns as "
                   "{\"inputs\":{\"NAME\":[...]}}",
                   found);
}

/* `may_be_split` if NAME.lengths or NAME.offsets may come, so that the items of a list need not be rows. */
static td_status read_input(td_inputs *inputs, td_json *json, const td_place *key, int64_t position,
                            bool may_be_split) {
    bool is_kept = key->key.bytes && td_holds_kept_field(&inputs->options, key->key);
    if (is_kept && td_json_peek(json) == '{' && position == TD_EXTRA_INPUT)
        return td_json_append_value(json, key, &inputs->values); /* a typed tensor, which is kept as one */
    if (is_kept && td_json_peek(json) != '{') TD_TRY(td_keep_json_column(inputs, *json, key));
    if (position == TD_EXTRA_INPUT) return td_json_skip(json, NULL);
    td_value *value = td_inputs_add(inputs, key->key);
    if (!value) return td_failure(json->err);
    bool is_lengths = td_without_ragged_suffix(key->key).size != key->key.size;
    if (is_lengths || position == TD_SIMILAR_INPUT) return td_json_read_value(json, key, value);

    const td_declaration *input = &inputs->stored->inputs[position];
    td_place place = *key;
    place.holds_rows = inputs->stored->row_wise;
    bool skips = inputs->options.skips_bad_records && !(may_be_split && input->type.ragged);
    bool may_miss_rows =
        input->fallback.is_row || (td_dtype_in(input->type.dtype, TD_ANY_FLOAT) && td_declares_rows(input));
    if ((skips || may_miss_rows) && td_json_peek(json) == '[')
        return read_column(inputs, json, &place, input, skips, value);
    return td_json_read_value_with_gaps(json, &place, value);
}

static td_place owner_of(const td_place *place) {
    td_place owner = *place;
    if (place->key.bytes) owner.key = td_without_ragged_suffix(place->key);
    return owner;
}

td_status td_read_json_input(td_json *json, const td_place *place, void *context) {
    td_inputs *inputs = context;
    if (!inputs->stored) return td_json_append_value(json, place, &inputs->values);
    td_place owner = owner_of(place);
    int64_t position;
    TD_TRY(td_inputs_find(inputs, &owner, &position));
    return read_input(inputs, json, place, position, place->key.bytes);
}

typedef struct {
    td_inputs *inputs;
    bool may_be_split, has_similar_names;
    bool *given; /* for the second pass */
} named_columns;

static td_status visit_suffix(td_json *json, const td_place *place, void *context) {
    ((named_columns *)context)->may_be_split |= owner_of(place).key.size != place->key.size;
    return td_json_skip(json, NULL);
}

/* The first pass reads the exact names, and the second those that are only similar. */
static td_status visit_named_column(td_json *json, const td_place *place, void *context) {
    named_columns *columns = context;
    td_place owner = owner_of(place);
    int64_t position;
    TD_TRY(td_inputs_find(columns->inputs, &owner, &position));
    bool is_similar = position == TD_SIMILAR_INPUT, is_second_pass = columns->given;
    columns->has_similar_names |= is_similar;
    if (is_similar != is_second_pass) return td_json_skip(json, NULL);
    if (is_similar) TD_TRY(td_inputs_find_similar(columns->inputs, &owner, columns->given, &position));
    return read_input(columns->inputs, json, place, position, columns->may_be_split);
}

static td_status read_named_columns(td_inputs *inputs, td_json *json) {
    if (!inputs->stored) return td_json_object(json, &td_place_inputs, td_read_json_input, inputs);
    named_columns columns = {inputs};
    td_json for_suffixes = *json, for_similar_names = *json;
    if (inputs->options.skips_bad_records)
        TD_TRY(td_json_object(&for_suffixes, &td_place_inputs, visit_suffix, &columns));
    TD_TRY(td_json_object(json, &td_place_inputs, visit_named_column, &columns));
    if (!columns.has_similar_names) return TD_OK;
    TD_TRY(td_inputs_flag_given(inputs, &columns.given));
    return td_json_object(&for_similar_names, &td_place_inputs, visit_named_column, &columns);
}

/* For a list under "inputs" that was refused. A tensor has "data", which may be the name of a field too. */
static td_status check_not_records(td_json list, const td_stored *stored) {
    bool holds_fields;
    TD_TRY(td_holds_fields(list, stored, &holds_fields));
    if (!holds_fields) return TD_OK;
    list.at++;
    td_string data;
    TD_TRY(td_json_look_ahead(list, "data", &data));
    return data.bytes ? TD_OK : fail_records(list.err, "holds records");
}

td_status td_check_inputs_level(td_json inputs, const td_stored *stored) {
    td_string holder;
    TD_TRY(td_find_fields_below(inputs, stored, &holder));
    if (!holder.bytes || td_index_find(&stored->input_names, holder) >= 0) return TD_OK;
    td_phrase found = td_phrase_of("has no input, but %s inside it holds records or columns", td_quote(holder).text);
    return fail_records(inputs.err, found.text);
}

/* Whether the list at the cursor has only flat lists of numbers, or only of strings: they could be rows or columns. */
static td_status check_not_rows(td_json json) {
    td_literal lists;
    td_status status = td_literal_scan(&json, &td_place_inputs, &lists);
    if (status != TD_OK) return td_is_refusal(status) ? TD_OK : status;
    unsigned has = lists.bare.has & ~(unsigned)TD_HAS_NULL;
    bool is_uniform = has == TD_HAS_STRING || (has && !(has & (TD_HAS_STRING | TD_HAS_BOOL)));
    if (lists.depth != 2 || !is_uniform) return TD_OK;
    return fail_records(json.err, "is a list of lists, which may be rows or columns");
}

td_status td_read_json_inputs(td_inputs *inputs, td_json *json) {
    char first = td_json_peek(json);
    if (first == '{') return read_named_columns(inputs, json);
    if (first != '[') return td_json_fail_type(json, &td_place_inputs, "an object or an array");

    const td_stored *stored = inputs->stored;
    td_json start = *json;
    if (stored && stored->row_wise && stored->input_count > 1) TD_TRY(check_not_rows(start));
    td_status status = td_json_array(json, &td_place_inputs, td_read_json_input, inputs);
    if (stored && td_is_refusal(status)) TD_TRY(check_not_records(start, stored));
    return status;
}
