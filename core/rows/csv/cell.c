#include "core/rows/csv/cell.h"

#include "core/rows/json/kept.h"
#include "core/rows/json/record.h"
#include "core/stored/gap_words.h"

static bool spells_missing(td_string text) {
    static const char *const words[] = {"", "NA", "N/A", "NaN", "null", "None"};
    if (text.size && (*text.bytes | 0x20) != 'n') return false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (td_equal_ignoring_case(text, words[i])) return true;
    return false;
}

static bool has_comma_between_digits(td_string text) {
    for (size_t i = 1; i + 1 < text.size; i++)
        if (text.bytes[i] == ',' && td_is_digit(text.bytes[i - 1]) && td_is_digit(text.bytes[i + 1])) return true;
    return false;
}

static bool is_gap_in_text(const td_declaration *input, td_string text, bool is_blank) {
    if (input->csv == TD_PANDAS_CSV) return td_is_gap_word(input->csv_gap_words, text);
    return input->csv == TD_POLARS_CSV ? is_blank : !text.size && input->fallback.is_row;
}

static td_status read_scalar(td_column *column, td_string text, bool is_blank, const td_place *place) {
    const td_declaration *input = column->input;
    bool is_text = td_takes_text(input);
    if (!is_text) text = td_trim(text);
    if (is_text ? is_gap_in_text(input, text, is_blank)
                : spells_missing(text) || td_is_gap_word(input->csv_gap_words, text))
        return td_column_add_missing(column, text.size ? text : td_str("an empty cell"), place);

    void *element = td_column_add(column, 1);
    if (!element) return td_failure(column->err);
    bool missing;
    td_phrase problem;
    td_status status = td_cell_convert(input, TD_JSON_STRING, text, element, &missing, &problem);
    if (missing && text.size) { /* an empty one with no default stays "", even if it is listed */
        td_column_remove(column, 1);
        return td_column_add_missing(column, text, place);
    }
    if (input->type.ragged || input->type.rank > 1)
        return td_fail(column->err, TD_ERR_SHAPE, place, "%s: %s is no list; input %s takes a JSON list in each cell",
                       td_place_text(place).text, td_quote(text).text, input->name.bytes);
    if (status == TD_OK) return td_column_end_scalar(column, place);
    return td_fail(
        column->err, status, place, "%s: %s %s%s", td_place_text(place).text, td_quote(text).text, problem.text,
        has_comma_between_digits(text) ? "; write a decimal comma as a point, and no thousands separator" : "");
}

static td_status fail_not_json(td_error *err, td_string text, const td_place *place) {
    return td_fail(err, TD_ERR_MALFORMED, place,
                   "%s: %s is not a JSON list or object; write it as json.dumps does: [\"a\",\"b\"]",
                   td_place_text(place).text, td_quote(text).text);
}

static td_status read_json(td_records *records, const td_path_node *node, td_string text, const td_place *place) {
    td_json json = td_json_open(text, records->arena, records->err);
    td_status status = td_read_json_field(records, node, &json, place);
    if (status == TD_OK) status = td_json_finish(&json);
    if (status == TD_OK) return TD_OK;
    status = td_json_explain(text, status, records->arena, records->err);
    return status == TD_ERR_MALFORMED ? fail_not_json(records->err, text, place) : status;
}

static bool holds_json(const td_records *records, const td_path_node *node, td_string trimmed) {
    if (!trimmed.size || (*trimmed.bytes != '[' && *trimmed.bytes != '{')) return false;
    return node->input_count > node->reader_count || !td_takes_text(&records->stored->inputs[node->inputs[0]]);
}

td_status td_read_csv_cell(td_records *records, const td_path_node *node, td_string text, bool is_blank,
                           const td_place *place) {
    td_string trimmed = td_trim(text);
    if (holds_json(records, node, trimmed)) return read_json(records, node, trimmed, place);

    td_node_state *state = &records->nodes[node->number];
    if (state->seen_in == records->scope) /* under its dotted name, and inside another cell */
        return td_fail(records->err, TD_ERR_ARG, place, "%s is given twice", td_place_text(place).text);
    state->seen_in = records->scope;
    for (size_t i = 0; i < node->reader_count; i++) {
        td_column *column;
        TD_TRY(td_records_column(records, node->inputs[i], &column));
        TD_TRY(read_scalar(column, text, is_blank, place));
    }
    if (node->input_count == node->reader_count) return TD_OK;
    return spells_missing(trimmed) ? td_records_miss(records, node) : fail_not_json(records->err, trimmed, place);
}

td_status td_keep_csv_member(const td_records *records, td_string text, td_string below, const td_place *place,
                             td_kept_field *kept) {
    text = td_trim(text);
    if (spells_missing(text)) return TD_OK;
    td_json json = td_json_open(text, records->arena, records->err);
    td_status status = td_keep_json_value(json, place, below, kept);
    if (status == TD_OK) status = td_json_skip(&json, NULL);
    if (status == TD_OK) status = td_json_finish(&json);
    return td_is_refusal(status) ? fail_not_json(records->err, text, place) : status;
}
