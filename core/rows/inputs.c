#include "core/rows/inputs.h"

#include "core/base/names.h"
#include "core/rows/whole.h"

#include <inttypes.h>

td_value *td_inputs_add(td_inputs *inputs, td_string name) {
    int64_t position = (int64_t)td_values_in(&inputs->values).count;
    td_value *input = td_buffer_grow(&inputs->values, sizeof *input, inputs->arena, inputs->err);
    if (input) *input = (td_value){.name = name, .place = {&td_place_inputs, name, position}};
    return input;
}

static td_status count_defaults(td_inputs *inputs, const td_declaration *input, uint64_t count) {
    if (count == 0) return TD_OK;
    if (!inputs->defaults_used) {
        TD_NEW(uint64_t, counts, inputs->stored->input_count, inputs->arena, inputs->err);
        inputs->defaults_used = counts;
    }
    inputs->defaults_used[input - inputs->stored->inputs] += count;
    return TD_OK;
}

td_status td_inputs_take_column(td_inputs *inputs, td_column *column, td_value *value) {
    value->bare = NULL;
    value->is_column = true;
    TD_TRY(count_defaults(inputs, column->input, column->defaults_used));
    return td_column_finish(column, &value->tensor);
}

static td_status fail_unknown(const td_inputs *inputs, const td_place *place) {
    const td_stored *stored = inputs->stored;
    if (!place->key.bytes)
        return td_fail(inputs->err, TD_ERR_ARG, place, "pipeline %s has only %zu inputs", stored->name,
                       stored->input_count);
    td_hint hint = {.typed = place->key};
    for (size_t i = 0; i < stored->input_count; i++) td_hint_offer(&hint, stored->inputs[i].name);
    return td_fail(inputs->err, TD_ERR_ARG, place, "%s: pipeline %s has no input %s%s", td_place_text(place).text,
                   stored->name, td_quote(place->key).text, td_hint_text(&hint).text);
}

td_status td_inputs_find(const td_inputs *inputs, const td_place *place, int64_t *position) {
    const td_stored *stored = inputs->stored;
    bool by_name = place->key.bytes;
    *position = by_name ? td_index_find(&stored->input_names, place->key) : place->index;
    if (*position >= 0 && (size_t)*position < stored->input_count) return TD_OK;
    /* To pass over a record's name for an input would give that input's default, unseen. */
    const td_path_node *field = by_name ? td_path_find(stored->paths.root, place->key) : NULL;
    if (field && field->reader_count)
        return td_fail(inputs->err, TD_ERR_ARG, place, "%s: that is the field's name in a record; here, call it %s",
                       td_place_text(place).text, stored->inputs[field->inputs[0]].name.bytes);
    return by_name && stored->ignores_extra_fields ? TD_OK : fail_unknown(inputs, place);
}

/* A null that stands for a whole input leaves it out, unless it can only be a float's NaN. */
static bool is_left_out(const td_value *value, const td_declaration *input) {
    bool is_nan = td_dtype_in(input->type.dtype, TD_ANY_FLOAT) && input->type.rank == 0 && !input->fallback.given;
    return td_value_is_null(value) && !is_nan;
}

static td_status match_given(td_inputs *inputs, td_tensor *tensors) {
    td_values given = td_values_in(&inputs->values);
    TD_NEW(bool, seen, inputs->stored->input_count, inputs->arena, inputs->err);
    for (size_t i = 0; i < given.count; i++) {
        td_value *value = &given.items[i];
        int64_t position;
        td_place place = {&td_place_inputs, value->name, value->place.index};
        TD_TRY(td_inputs_find(inputs, &place, &position));
        if (position < 0) continue;
        const td_declaration *input = &inputs->stored->inputs[position];
        if (seen[position])
            return td_fail(inputs->err, TD_ERR_ARG, &value->place, "input %s is given twice%s", input->name.bytes,
                           inputs->has_records ? "; it can be in \"inputs\" or in the records, not both" : "");
        seen[position] = true;
        if (is_left_out(value, input)) continue;
        uint64_t defaults_used = 0;
        if (td_take_whole(input, value, &defaults_used, inputs->arena, inputs->err) != TD_OK) {
            if (!inputs->stored->row_wise) inputs->err->record = -1; /* its rows need not be records */
            return td_failure(inputs->err);
        }
        TD_TRY(count_defaults(inputs, input, defaults_used));
        tensors[position] = value->tensor;
    }
    return TD_OK;
}

/* A list whose default is a whole list is a parameter, and says nothing of the batch. */
static bool shows_row_count(const td_declaration *input, const td_tensor *given) {
    return given->data && given->rank > 0 && td_declares_rows(input) && !td_has_whole_default(input);
}

/* How many rows a missing column has: as many as the records, or as every column that is given, or one. */
static td_status count_rows(const td_inputs *inputs, const td_tensor *tensors, const td_declaration *missing,
                            int64_t *rows) {
    *rows = inputs->has_records ? inputs->record_count : TD_UNKNOWN_SIZE;
    for (size_t i = 0; i < inputs->stored->input_count && !inputs->has_records; i++) {
        const td_declaration *input = &inputs->stored->inputs[i];
        if (!shows_row_count(input, &tensors[i])) continue;
        int64_t own = td_row_count(&tensors[i]);
        if (*rows != TD_UNKNOWN_SIZE && own != *rows)
            return td_fail(inputs->err, TD_ERR_SHAPE, &(td_place){&td_place_inputs, input->name, 0},
                           "%s has %" PRId64 " rows but the inputs before it have %" PRId64
                           ", so the missing %s cannot take its default",
                           input->name.bytes, own, *rows, missing->name.bytes);
        *rows = own;
    }
    if (*rows == TD_UNKNOWN_SIZE) *rows = 1;
    return TD_OK;
}

static td_status column_of_gaps(td_inputs *inputs, const td_declaration *input, int64_t rows, td_value *value) {
    td_column column;
    td_column_start(&column, input, inputs->arena, inputs->err);
    TD_TRY(td_column_add_gaps(&column, rows, &value->place));
    return td_inputs_take_column(inputs, &column, value);
}

/* Nothing broadcasts across records, so every input has as many rows as the records, or as the first that is given. */
static td_status check_equal_rows(td_inputs *inputs, const td_tensor *tensors) {
    const char *counted = inputs->has_records ? "the records" : NULL; /* what record_count comes from */
    if (!counted) inputs->record_count = 1;                           /* of defaults, if nothing is given */
    for (size_t i = 0; i < inputs->stored->input_count; i++) {
        const td_declaration *input = &inputs->stored->inputs[i];
        td_place place = {&td_place_inputs, input->name, 0};
        if (!tensors[i].data) continue;
        if (tensors[i].rank == 0)
            return td_fail(
                inputs->err, TD_ERR_SHAPE, &place,
                "input %s is a single value, but the pipeline is row-wise: give a list with a row for each record",
                input->name.bytes);
        int64_t rows = td_row_count(&tensors[i]);
        if (!counted) {
            counted = input->name.bytes;
            inputs->record_count = rows;
        }
        if (rows != inputs->record_count)
            return td_fail(inputs->err, TD_ERR_SHAPE, &place,
                           "input %s has %" PRId64 " row%s but %s %s %" PRId64 "; each needs one for each record",
                           input->name.bytes, rows, rows == 1 ? "" : "s", counted, inputs->has_records ? "have" : "has",
                           inputs->record_count);
    }
    return TD_OK;
}

static td_status fail_absent(const td_inputs *inputs, const td_declaration *input, const td_place *place) {
    td_error_set(inputs->err, TD_ERR_ARG, place, "pipeline %s needs the input %s, which is missing and has no default",
                 inputs->stored->name, input->name.bytes);
    if (!inputs->has_records || !input->path.written.bytes) return TD_ERR_ARG;
    return td_error_append(inputs->err, "; it is read from %s", td_excerpt(input->path.written).text);
}

td_status td_inputs_match(td_inputs *inputs, td_tensor *tensors) {
    TD_TRY(match_given(inputs, tensors));
    if (inputs->stored->row_wise) TD_TRY(check_equal_rows(inputs, tensors));
    int64_t rows = TD_UNKNOWN_SIZE; /* counted when the first column is found missing */
    for (size_t i = 0; i < inputs->stored->input_count; i++) {
        const td_declaration *input = &inputs->stored->inputs[i];
        if (tensors[i].data) continue;
        td_value value = {.name = input->name, .place = {&td_place_inputs, input->name, 0}};
        bool has_no_rows = inputs->has_records && inputs->record_count == 0 && td_declares_rows(input);
        if (!input->fallback.given && !has_no_rows) return fail_absent(inputs, input, &value.place);
        if (td_has_whole_default(input)) {
            value.tensor = input->fallback.tensor;
            TD_TRY(count_defaults(inputs, input, 1));
        } else {
            if (rows == TD_UNKNOWN_SIZE) TD_TRY(count_rows(inputs, tensors, input, &rows));
            TD_TRY(column_of_gaps(inputs, input, rows, &value));
        }
        TD_TRY(td_declaration_apply(input, &value, inputs->arena, inputs->err));
        tensors[i] = value.tensor;
    }
    return TD_OK;
}
