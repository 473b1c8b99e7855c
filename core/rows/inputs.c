#include "core/rows/inputs.h"

#include "core/base/names.h"

td_value *td_inputs_add(td_inputs *inputs, td_string name) {
    int64_t position = (int64_t)td_values_in(&inputs->values).count;
    td_value *input = td_buffer_grow(&inputs->values, sizeof *input, inputs->arena, inputs->err);
    if (input) *input = (td_value){.name = name, .place = {&td_place_inputs, name, position}};
    return input;
}

td_status td_inputs_count_defaults(td_inputs *inputs, const td_declaration *input, td_defaults_taken taken) {
    if (taken.count == 0) return TD_OK;
    if (!inputs->defaults) {
        TD_NEW(td_defaults_taken, all, inputs->stored->input_count, inputs->arena, inputs->err);
        inputs->defaults = all;
    }
    inputs->defaults[input - inputs->stored->inputs] = taken;
    return TD_OK;
}

td_status td_inputs_omit(td_inputs *inputs, const td_declaration *input, td_buffer rows) {
    if (rows.size == 0) return TD_OK;
    if (!inputs->omitted) {
        TD_NEW(td_buffer, lists, inputs->stored->input_count, inputs->arena, inputs->err);
        inputs->omitted = lists;
    }
    inputs->omitted[input - inputs->stored->inputs] = rows;
    return TD_OK;
}

void td_inputs_start_column(const td_inputs *inputs, const td_declaration *input, td_column *column) {
    td_column_start(column, input, inputs->arena, inputs->err);
    column->defaults = td_inputs_no_defaults(inputs);
}

td_status td_inputs_take_column(td_inputs *inputs, td_column *column, td_value *value) {
    value->bare = NULL;
    value->is_column = true;
    TD_TRY(td_inputs_count_defaults(inputs, column->input, column->defaults));
    TD_TRY(td_inputs_omit(inputs, column->input, column->omitted));
    return td_column_finish(column, &value->tensor);
}

static td_status fail_unknown(const td_inputs *inputs, const td_place *place) {
    const td_stored *stored = inputs->stored;
    if (!place->key.bytes)
        return td_fail(inputs->err, TD_ERR_ARG, place, "pipeline %s has only %zu inputs", stored->name,
                       stored->input_count);
    td_hint hint = {.typed = place->key};
    for (size_t i = 0; i < stored->input_count; i++) td_hint_offer(&hint, stored->inputs[i].name);
    for (size_t i = 0; i < inputs->options.kept_count; i++)
        if (td_index_find(&stored->input_names, inputs->options.kept_names[i]) < 0)
            td_hint_offer(&hint, inputs->options.kept_names[i]);
    return td_fail(inputs->err, TD_ERR_ARG, place, "%s: pipeline %s has no input %s%s", td_place_text(place).text,
                   stored->name, td_quote(place->key).text, td_hint_text(&hint).text);
}

static td_status pass_over(td_inputs *inputs, const td_place *place, int64_t *position) {
    *position = TD_EXTRA_INPUT;
    inputs->has_extra_columns = true;
    if (!place->key.bytes) return fail_unknown(inputs, place);
    bool is_kept = td_holds_kept_field(&inputs->options, place->key);
    return is_kept || td_inputs_ignore_extra(inputs) ? TD_OK : fail_unknown(inputs, place);
}

td_status td_inputs_find(td_inputs *inputs, const td_place *place, int64_t *position) {
    const td_stored *stored = inputs->stored;
    bool by_name = place->key.bytes;
    *position = by_name ? td_index_find(&stored->input_names, place->key) : place->index;
    if (*position >= 0 && (size_t)*position < stored->input_count) return TD_OK;
    /* To pass over a record's name for an input would give that input's default, unseen. */
    const td_path_node *field = by_name ? td_path_find(stored->paths.root, place->key) : NULL;
    if (field && field->reader_count)
        return td_fail(inputs->err, TD_ERR_ARG, place, "%s: that is the field's name in a record; here, call it %s",
                       td_place_text(place).text, stored->inputs[field->inputs[0]].name.bytes);
    *position = TD_SIMILAR_INPUT;
    if (by_name && td_has_similar_name(&stored->paths.similar_inputs, place->key)) return TD_OK;
    return pass_over(inputs, place, position);
}

td_status td_inputs_find_similar(td_inputs *inputs, const td_place *place, const bool *given, int64_t *position) {
    TD_TRY(td_work_charge(&inputs->arena->work, TD_WORK_PER_NAME + place->key.size, inputs->err));
    const td_known_name *match;
    TD_TRY(
        td_match_similar_name(&inputs->stored->paths.similar_inputs, place, td_is_flagged, given, &match, inputs->err));
    if (!match) return pass_over(inputs, place, position);
    *position = (int64_t)match->id;
    return TD_OK;
}

td_status td_inputs_flag_given(const td_inputs *inputs, bool **given) {
    TD_NEW(bool, flags, inputs->stored->input_count, inputs->arena, inputs->err);
    td_values values = td_values_in(&inputs->values);
    for (size_t i = 0; i < values.count; i++) {
        td_string name = values.items[i].name;
        int64_t position = name.bytes ? td_index_find(&inputs->stored->input_names, name) : -1;
        if (position >= 0) flags[position] = true;
    }
    *given = flags;
    return TD_OK;
}
