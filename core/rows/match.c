#include "core/rows/match.h"

#include "core/base/names.h"
#include "core/rows/skipping.h"
#include "core/rows/whole.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>

/* A null that stands for a whole input leaves it out, unless it can only be a float's NaN. */
static bool is_left_out(const td_value *value, const td_declaration *input) {
    bool is_nan = td_dtype_in(input->type.dtype, TD_ANY_FLOAT) && input->type.rank == 0 && !input->fallback.given;
    return td_value_is_null(value) && !is_nan;
}

/* Makes a row's refusal that of its record, where rows are records. All rows share a wrong shape. */
static td_status blame_row(td_inputs *inputs, const td_tensor *given) {
    td_error *err = inputs->err;
    bool is_every_row = err->code == TD_ERR_SHAPE && given->rank > 0 && td_row_count(given) > 0;
    if (!inputs->stored->row_wise || (err->row < 0 && !is_every_row)) return td_failure(err);
    return td_blame_row(inputs, err->row < 0 ? 0 : err->row, td_failure(err));
}

typedef struct {
    td_inputs *inputs;
    const td_declaration *input;
    const td_value *value;
    bool *dropped;
    td_buffer omitted;
} row_search;

static td_status try_rows(void *context, int64_t first, int64_t end, int64_t *suspect) {
    const row_search *search = context;
    td_inputs *inputs = search->inputs;
    const td_arena before = *inputs->arena;
    td_value some = *search->value;
    TD_TRY(td_view_rows(&some.tensor, first, end, inputs->arena, inputs->err));
    if (some.nulls)
        some.nulls += ((char *)some.tensor.data - (char *)search->value->tensor.data) /
                      (ptrdiff_t)td_dtype_size(some.tensor.dtype);
    td_status status = td_take_whole(search->input, &some, &(td_defaults_taken){0}, inputs->arena, inputs->err);
    if (status != TD_OK && inputs->err->row >= 0) *suspect = first + inputs->err->row;
    td_arena_free_since(inputs->arena, &before);
    return status;
}

static td_status omit_row(void *context, int64_t row, td_status status) {
    row_search *search = context;
    td_inputs *inputs = search->inputs;
    search->dropped[row] = true;
    TD_TRY(td_reject_row(inputs, row, status));
    return td_buffer_append(&search->omitted, &row, sizeof row, inputs->arena, inputs->err);
}

/* For a typed tensor, of which a row has just been refused. A job that skips none fails at the first bad row, which may
 * be an earlier one, since gaps are filled only after all values are converted. */
static td_status drop_bad_rows(td_inputs *inputs, const td_declaration *input, td_value *value) {
    int64_t count = td_row_count(&value->tensor), suspect = inputs->err->row;
    TD_NEW(bool, dropped, (size_t)count, inputs->arena, inputs->err);
    row_search search = {inputs, input, value, dropped};
    TD_TRY(td_search_rows(&(td_search){try_rows, omit_row, &search}, count, suspect));
    TD_TRY(td_inputs_omit(inputs, input, search.omitted));
    if (value->nulls) {
        td_tensor nulls = value->tensor;
        nulls.dtype = TD_BOOL;
        nulls.data = (void *)value->nulls;
        TD_TRY(td_drop_rows(&nulls, dropped, inputs->arena, inputs->err));
        value->nulls = nulls.data;
    }
    return td_drop_rows(&value->tensor, dropped, inputs->arena, inputs->err);
}

/* For a typed tensor whose rows all have the wrong shape. Only a null, which stands for any row, may still be good. */
static td_status reject_misshapen_rows(td_inputs *inputs, const td_declaration *input, td_value *value) {
    const td_error misshapen = *inputs->err;
    const uint8_t *null_rows = value->tensor.rank == 1 && !value->tensor.ragged ? value->nulls : NULL;
    td_column column;
    td_inputs_start_column(inputs, input, &column);
    for (int64_t row = 0, count = td_row_count(&value->tensor); row < count; row++) {
        TD_TRY(td_work_charge(&inputs->arena->work, TD_WORK_PER_NAME, inputs->err));
        td_status status = TD_ERR_SHAPE;
        if (null_rows && null_rows[row])
            status = td_column_add_missing(&column, td_str("null"), &value->place);
        else
            *inputs->err = misshapen;
        if (status == TD_OK) continue;
        TD_TRY(td_reject_row(inputs, row, status));
        TD_TRY(td_column_omit_row(&column));
    }
    return td_inputs_take_column(inputs, &column, value);
}

static td_status take_value(td_inputs *inputs, const td_declaration *input, td_value *value) {
    const td_value given = *value;
    td_defaults_taken defaults = td_inputs_no_defaults(inputs);
    td_status status = td_take_whole(input, value, &defaults, inputs->arena, inputs->err);
    bool has_typed_rows = !given.bare && given.tensor.rank > 0 && td_row_count(&given.tensor) > 0;
    if (td_is_refusal(status) && has_typed_rows && inputs->stored->row_wise) {
        bool is_one_row = inputs->err->row >= 0;
        bool has_content = given.tensor.ragged || td_tensor_count(&given.tensor) > 0; /* so the body bounds the rows */
        bool are_all_misshapen = status == TD_ERR_SHAPE && !given.is_column && has_content;
        if (is_one_row || are_all_misshapen) {
            *value = given;
            TD_TRY((is_one_row ? drop_bad_rows : reject_misshapen_rows)(inputs, input, value));
            status = td_take_whole(input, value, &defaults, inputs->arena, inputs->err);
        }
    }
    return status == TD_OK ? td_inputs_count_defaults(inputs, input, defaults) : blame_row(inputs, &given.tensor);
}

/* After a record is refused, a later column may still have a fault in an earlier one, which is then the error. */
static td_status blame_first_record(td_inputs *inputs, td_values later) {
    td_error *err = inputs->err, first = *err;
    for (size_t i = 0; i < later.count && first.record > inputs->options.first_record; i++) {
        const td_value *value = &later.items[i];
        int64_t position = value->name.bytes ? td_index_find(&inputs->stored->input_names, value->name) : -1;
        if (position < 0 || value->tensor.rank == 0) continue;
        td_value copy = *value;
        td_status status = take_value(inputs, &inputs->stored->inputs[position], &copy);
        if (status == TD_DEFERRED) return status;
        if (td_is_refusal(status) && err->record >= 0 && err->record < first.record) first = *err;
    }
    *err = first;
    return td_failure(err);
}

static td_status match_given(td_inputs *inputs, td_tensor *tensors) {
    td_values given = td_values_in(&inputs->values);
    TD_NEW(bool, seen, inputs->stored->input_count, inputs->arena, inputs->err);
    bool *has_exact_name = NULL, has_input = false;
    for (size_t i = 0; i < given.count; i++) {
        td_value *value = &given.items[i];
        int64_t position;
        td_place place = {&td_place_inputs, value->name, value->place.index};
        TD_TRY(td_inputs_find(inputs, &place, &position));
        if (position == TD_SIMILAR_INPUT) {
            if (!has_exact_name) TD_TRY(td_inputs_flag_given(inputs, &has_exact_name));
            TD_TRY(td_inputs_find_similar(inputs, &place, has_exact_name, &position));
        }
        if (position == TD_EXTRA_INPUT) continue;
        const td_declaration *input = &inputs->stored->inputs[position];
        if (seen[position])
            return td_fail(inputs->err, TD_ERR_ARG, &value->place, "input %s is given twice%s", input->name.bytes,
                           inputs->has_records ? "; it can be in \"inputs\" or in the records, not both" : "");
        seen[position] = has_input = true;
        if (is_left_out(value, input)) continue;
        td_status status = take_value(inputs, input, value);
        if (td_is_refusal(status)) return blame_first_record(inputs, (td_values){value + 1, given.count - i - 1});
        TD_TRY(status);
        tensors[position] = value->tensor;
    }
    /* One row of defaults would pass for the answer to all their rows. */
    if (has_input || inputs->has_records || !inputs->has_extra_columns || inputs->stored->input_count == 0)
        return TD_OK;
    td_hint names = {.typed = td_str("")};
    for (size_t i = 0; i < inputs->stored->input_count; i++) td_hint_offer(&names, inputs->stored->inputs[i].name);
    return td_fail(inputs->err, TD_ERR_ARG, &td_place_inputs, "no column is an input of pipeline %s, which needs %s%s",
                   inputs->stored->name, names.all.text, names.listed < names.offered ? ", ..." : "");
}

/* A list whose default is a whole list is a parameter, and says nothing of the batch. */
static bool shows_row_count(const td_declaration *input, const td_tensor *given) {
    return given->data && given->rank > 0 && td_declares_rows(input) && !td_has_whole_default(input);
}

/* How many rows a missing column has: as many as the records, or as every column that is given, or one. */
static td_status count_rows(const td_inputs *inputs, const td_tensor *tensors, const td_declaration *missing,
                            int64_t *rows) {
    bool is_counted = inputs->has_records || inputs->stored->row_wise; /* rejected records included */
    *rows = is_counted ? inputs->record_count : TD_UNKNOWN_SIZE;
    for (size_t i = 0; i < inputs->stored->input_count && !is_counted; i++) {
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
    td_inputs_start_column(inputs, input, &column);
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
        if (inputs->omitted) rows += (int64_t)(inputs->omitted[i].size / sizeof(int64_t));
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
    td_error_set(inputs->err, TD_ERR_ARG, place, "pipeline %s needs the input %s, which is missing%s%s",
                 inputs->stored->name, input->name.bytes, input->fallback.given ? ", and " : " and has no default",
                 input->fallback.given ? td_absence_text(input).text : "");
    if (!inputs->has_records || !input->path.written.bytes) return TD_ERR_ARG;
    return td_error_append(inputs->err, "; it is read from %s", td_excerpt(input->path.written).text);
}

/* Each record is at fault, unless they are a table's, which then lacks a column. */
static td_status reject_absent(td_inputs *inputs, const td_declaration *input, td_value *value) {
    bool are_all_rejected = inputs->rejections.size / sizeof(td_rejection) >= (size_t)inputs->record_count;
    bool lacks_column = inputs->is_table && input->path.depth == 1 && !are_all_rejected;
    if (!inputs->has_records || inputs->record_count == 0 || lacks_column || !td_declares_rows(input))
        return fail_absent(inputs, input, &value->place);
    td_column column;
    td_inputs_start_column(inputs, input, &column);
    for (int64_t row = 0; row < inputs->record_count; row++) {
        TD_TRY(td_reject_row(inputs, row, fail_absent(inputs, input, &value->place)));
        TD_TRY(td_column_omit_row(&column));
    }
    return td_inputs_take_column(inputs, &column, value);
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
        if (!td_inputs_may_lack(inputs, input) && !has_no_rows) {
            TD_TRY(reject_absent(inputs, input, &value));
        } else if (td_has_whole_default(input)) {
            value.tensor = input->fallback.tensor;
            TD_TRY(td_inputs_count_defaults(inputs, input, (td_defaults_taken){1}));
        } else {
            if (rows == TD_UNKNOWN_SIZE) TD_TRY(count_rows(inputs, tensors, input, &rows));
            TD_TRY(column_of_gaps(inputs, input, rows, &value));
        }
        TD_TRY(td_declaration_apply(input, &value, inputs->arena, inputs->err));
        tensors[i] = value.tensor;
    }
    return TD_OK;
}
