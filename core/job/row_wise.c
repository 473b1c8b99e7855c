#include "core/job/row_wise.h"

#include "core/rows/skipping.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>

typedef struct {
    td_inputs *inputs;
    td_tensor *tensors;
    int64_t *rows; /* that the tensors' records had in the body; NULL if the same */
    bool *failed;  /* for each of those records */
} batch;

static td_status check_utf8(const td_value *output, td_error *err) {
    const td_tensor *tensor = &output->tensor;
    for (size_t i = 0, count = tensor->dtype == TD_STRING && tensor->rank ? td_tensor_count(tensor) : 0; i < count;
         i++) {
        if (td_is_utf8(((const td_string *)tensor->data)[i])) continue;
        td_error_set(err, TD_ERR_VALUE, NULL, "output %s has %s, which is not UTF-8", td_quote(output->name).text,
                     td_element_text(tensor, i).text);
        return td_error_in_row(err, td_row_of(tensor, i));
    }
    return TD_OK;
}

static td_status run(td_inputs *inputs, const td_tensor *tensors, td_values *outputs, uint64_t *misses) {
    TD_TRY(td_pipeline_run(&inputs->stored->pipeline, tensors, outputs, misses, inputs->arena, inputs->err));
    for (size_t i = 0; inputs->options.needs_utf8_outputs && i < outputs->count; i++)
        TD_TRY(check_utf8(&outputs->items[i], inputs->err));
    return TD_OK;
}

static td_status run_rows(const batch *b, int64_t first, int64_t end) {
    td_inputs *inputs = b->inputs;
    const td_pipeline *pipeline = &inputs->stored->pipeline;
    TD_NEW(td_tensor, views, pipeline->variable_count, inputs->arena, inputs->err);
    for (size_t i = 0; i < pipeline->variable_count; i++) {
        views[i] = b->tensors[i];
        TD_TRY(td_view_rows(&views[i], first, end, inputs->arena, inputs->err));
    }
    td_values unused;
    return run(inputs, views, &unused, NULL);
}

static td_status try_rows(void *context, int64_t first, int64_t end, int64_t *suspect) {
    const batch *b = context;
    const td_arena before = *b->inputs->arena;
    td_status status = run_rows(b, first, end);
    if (status != TD_OK && b->inputs->err->row >= 0) *suspect = first + b->inputs->err->row;
    td_arena_free_since(b->inputs->arena, &before);
    return status;
}

static td_status reject_row(void *context, int64_t row, td_status status) {
    const batch *b = context;
    b->failed[row] = true;
    return td_reject_row(b->inputs, b->rows ? b->rows[row] : row, status);
}

/* Follows the refusal of the whole batch. That error stands if no record fails alone. */
static td_status drop_failing_records(batch *b) {
    td_inputs *inputs = b->inputs;
    const td_error whole = *inputs->err;
    const int64_t count = inputs->record_count;
    TD_NEW(bool, failed, (size_t)count, inputs->arena, inputs->err);
    b->failed = failed;
    td_status status = td_search_rows(&(td_search){try_rows, reject_row, b}, count, whole.row);
    bool may_give_up = !inputs->options.skips_bad_records && status != TD_DEFERRED; /* for want of time or memory */
    if (!memchr(failed, true, (size_t)count) && (status == TD_OK || may_give_up)) {
        *inputs->err = whole;
        return whole.code;
    }
    TD_TRY(status);
    for (size_t i = 0; i < inputs->stored->input_count; i++)
        TD_TRY(td_drop_rows(&b->tensors[i], failed, inputs->arena, inputs->err));
    for (int64_t row = 0; row < count; row++) inputs->record_count -= failed[row];
    return TD_OK;
}

static td_status check_output_rows(td_values outputs, int64_t record_count, td_error *err) {
    for (size_t i = 0; i < outputs.count; i++) {
        const td_tensor *tensor = &outputs.items[i].tensor;
        if (tensor->rank > 0 && td_row_count(tensor) == record_count) continue;
        return td_fail(err, TD_ERR_SHAPE, NULL,
                       "output %s has shape %s for %" PRId64 " record%s, but row_wise promises a row for each record",
                       td_quote(outputs.items[i].name).text, td_shape_text(tensor).text, record_count,
                       record_count == 1 ? "" : "s");
    }
    return TD_OK;
}

td_status td_run_row_wise(td_inputs *inputs, td_tensor *tensors, td_result *result) {
    batch b = {inputs, tensors};
    TD_TRY(td_drop_rejected(inputs, tensors, &b.rows));
    const td_arena before = *inputs->arena;
    td_status status = run(inputs, tensors, &result->outputs, result->misses);
    if (td_is_refusal(status) && inputs->record_count > 0) {
        td_arena_free_since(inputs->arena, &before);
        TD_TRY(drop_failing_records(&b));
        status = run(inputs, tensors, &result->outputs, result->misses);
    }
    TD_TRY(status);
    result->record_count = inputs->record_count;
    result->rejections = td_rejections_sort(&inputs->rejections);
    return check_output_rows(result->outputs, result->record_count, inputs->err);
}
