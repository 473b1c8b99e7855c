#include "core/rows/json/columns.h"

#include "core/io/flat.h"
#include "core/rows/json/cell.h"
#include "core/rows/json/record.h"

static td_status visit_row(td_json *json, const td_place *place, void *column) {
    return td_read_json_row(column, json, place);
}

/* Whether a flat list with nulls is a column whose rows are lists, all of them missing. */
static bool has_missing_lists(const td_declaration *input, const td_value *value) {
    return value->bare->has & TD_HAS_NULL && value->tensor.rank == 1 && !value->tensor.ragged &&
           input->fallback.is_row && input->fallback.row.rank > 0;
}

/* A column is read as any tensor is, which is quicker. That reader refuses a missing row among lists, so a refusal is
 * read again, row by row. */
static td_status read_column(td_inputs *inputs, td_json *json, const td_place *place, const td_declaration *input,
                             td_value *value) {
    td_json start = *json;
    td_status status = td_json_read_value(json, place, value);
    if (status == TD_OK ? !has_missing_lists(input, value) : !td_is_refusal(status)) return status;

    *json = start;
    td_column column;
    td_column_start(&column, input, json->arena, json->err);
    TD_TRY(td_json_array(json, place, visit_row, &column));
    return td_inputs_take_column(inputs, &column, value);
}

static td_status fail_records(td_error *err, const char *found) {
    return td_fail(err, TD_ERR_ARG, &td_place_inputs,
                   "\"inputs\" %s; send rows as {\"records\":[{\"NAME\":...},...]}, or columns as "
                   "{\"inputs\":{\"NAME\":[...]}}",
                   found);
}

td_status td_read_json_input(td_json *json, const td_place *place, void *context) {
    td_inputs *inputs = context;
    if (!inputs->stored) return td_json_append_value(json, place, &inputs->values);

    td_place owner = *place;
    if (place->key.bytes) owner.key = td_without_ragged_suffix(place->key);
    bool is_lengths = owner.key.size != place->key.size;
    int64_t position;
    TD_TRY(td_inputs_find(inputs, &owner, &position));
    if (position < 0) return td_json_skip(json, NULL);
    const td_declaration *input = &inputs->stored->inputs[position];

    td_value *value = td_inputs_add(inputs, place->key);
    if (!value) return td_failure(json->err);
    if (is_lengths) return td_json_read_value(json, place, value);
    bool may_miss_rows =
        input->fallback.is_row || (td_dtype_in(input->type.dtype, TD_ANY_FLOAT) && td_declares_rows(input));
    if (may_miss_rows && td_json_peek(json) == '[') return read_column(inputs, json, place, input, value);
    return td_json_read_value_with_gaps(json, place, value);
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
    if (first == '{') return td_json_object(json, &td_place_inputs, td_read_json_input, inputs);
    if (first != '[') return td_json_fail_type(json, &td_place_inputs, "an object or an array");

    const td_stored *stored = inputs->stored;
    td_json start = *json;
    if (stored && stored->row_wise && stored->input_count > 1) TD_TRY(check_not_rows(start));
    td_status status = td_json_array(json, &td_place_inputs, td_read_json_input, inputs);
    if (stored && td_is_refusal(status)) TD_TRY(check_not_records(start, stored));
    return status;
}
