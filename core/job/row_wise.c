#include "core/job/row_wise.h"

#include "core/job/fault_origin.h"
#include "core/pipeline/sifting.h"
#include "core/rows/skipping.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>

typedef struct {
    td_inputs *inputs;
    td_tensor *tensors;
    int64_t *rows; /* that the tensors' records had in the body; NULL if the same */
    bool *failed;  /* for each of those records */

    /* While the run sifts them: */
    int64_t body_records;
    td_arena *lasting;
    td_buffer sifted; /* of td_rejection */
} batch;

static td_status check_utf8(const td_value *output, td_error *err) {
    const td_tensor *tensor = &output->tensor;
    if (tensor->dtype != TD_STRING || tensor->rank == 0) return TD_OK;
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++) {
        if (td_is_utf8(((const td_string *)tensor->data)[i])) continue;
        td_error_set(err, TD_ERR_VALUE, NULL, "output %s has %s, which is not UTF-8", td_quote(output->name).text,
                     td_element_text(tensor, i).text);
        return td_error_in_row(err, td_row_of(tensor, i));
    }
    return TD_OK;
}

static td_status check_text(const td_inputs *inputs, td_values outputs) {
    for (size_t i = 0; inputs->options.needs_utf8_outputs && i < outputs.count; i++)
        TD_TRY(check_utf8(&outputs.items[i], inputs->err));
    return TD_OK;
}

static td_status run(td_inputs *inputs, const td_tensor *tensors, td_values *outputs, uint64_t *misses) {
    td_status status = td_pipeline_run(&inputs->stored->pipeline, tensors, outputs, misses, inputs->arena, inputs->err);
    return status == TD_OK ? check_text(inputs, *outputs) : td_name_fault_origin(inputs, status);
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

static td_status drop_failed(batch *b) {
    td_inputs *inputs = b->inputs;
    for (size_t i = 0; i < inputs->stored->input_count; i++)
        TD_TRY(td_drop_rows(&b->tensors[i], b->failed, inputs->arena, inputs->err));
    TD_NEW(int64_t, rows, (size_t)inputs->record_count, inputs->arena, inputs->err);
    int64_t kept = 0;
    for (int64_t row = 0; row < inputs->record_count; row++)
        if (!b->failed[row]) rows[kept++] = b->rows ? b->rows[row] : row;
    b->rows = rows;
    inputs->record_count = kept;
    return TD_OK;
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
    return drop_failed(b);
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

/* Serves any pipeline, but runs all its steps on each stretch of good records, and then on all of them again. */
static td_status run_and_search(batch *b, td_result *result) {
    td_inputs *inputs = b->inputs;
    const td_arena before = *inputs->arena;
    td_status status = run(inputs, b->tensors, &result->outputs, result->misses);
    if (!td_is_refusal(status) || inputs->record_count == 0) return status;
    td_arena_free_since(inputs->arena, &before);
    TD_TRY(drop_failing_records(b));
    return run(inputs, b->tensors, &result->outputs, result->misses);
}

static td_status reject_sifted_row(void *context, int64_t row) {
    batch *b = context;
    td_inputs *inputs = b->inputs;
    TD_TRY(td_count_record_lines(inputs, b->body_records, b->lasting));
    td_blame_row(inputs, b->rows ? b->rows[row] : row, td_name_fault_origin(inputs, td_failure(inputs->err)));
    TD_TRY(td_rejections_add(&b->sifted, b->lasting, inputs->err));
    return td_work_charge(&inputs->arena->work, TD_WORK_PER_REFUSAL, inputs->err);
}

static td_status sift(batch *b, td_result *result) {
    td_inputs *inputs = b->inputs;
    td_sifter sifter = {inputs->record_count, b->failed, reject_sifted_row, b, b->lasting};
    TD_TRY(td_pipeline_sift(&inputs->stored->pipeline, b->tensors, &sifter, &result->outputs, result->misses,
                            inputs->arena, inputs->err));
    TD_TRY(check_output_rows(result->outputs, inputs->record_count, inputs->err));
    for (size_t i = 0; i < result->outputs.count; i++)
        TD_TRY(td_drop_rows(&result->outputs.items[i].tensor, b->failed, inputs->arena, inputs->err));
    return check_text(inputs, result->outputs);
}

static void release_arena(void *arena) {
    td_arena_release(arena);
}

static td_status run_past_bad_records(batch *b, td_result *result) {
    td_inputs *inputs = b->inputs;
    td_arena *arena = inputs->arena;
    TD_NEW(bool, failed, (size_t)inputs->record_count, arena, inputs->err);
    TD_NEW(td_arena, lasting, 1, arena, inputs->err);
    *lasting = td_arena_make(arena->memory, arena->limit);
    TD_TRY(td_arena_adopt(arena, lasting, release_arena, 0, inputs->err));
    b->failed = failed;
    b->lasting = lasting;

    const td_arena before = *arena;
    td_status status = sift(b, result);
    /* A bad record stays in the values that its step did not read, and may pass a limit through them. */
    bool may_mend = td_is_refusal(status) || (status == TD_ERR_TOO_LARGE && b->sifted.size);
    if (status != TD_OK && !may_mend) return status;
    if (may_mend) td_arena_free_since(arena, &before);
    if (b->sifted.size)
        TD_TRY(td_buffer_append(&inputs->rejections, b->sifted.bytes, b->sifted.size, arena, inputs->err));
    if (status == TD_OK) {
        for (size_t i = 0; i < inputs->stored->input_count; i++) /* what is out of range is yet to be counted */
            if (inputs->stored->inputs[i].range.bounds)
                TD_TRY(td_drop_rows(&b->tensors[i], failed, arena, inputs->err));
        inputs->record_count -= (int64_t)(b->sifted.size / sizeof(td_rejection));
        return TD_OK;
    }
    TD_TRY(drop_failed(b));
    return run_and_search(b, result);
}

td_status td_run_row_wise(td_inputs *inputs, td_tensor *tensors, td_result *result) {
    batch b = {inputs, tensors, .body_records = inputs->record_count};
    TD_TRY(td_drop_rejected(inputs, tensors, &b.rows));
    bool sifts = inputs->options.skips_bad_records && inputs->record_count > 0;
    TD_TRY(sifts ? run_past_bad_records(&b, result) : run_and_search(&b, result));
    result->record_count = inputs->record_count;
    result->rejections = td_rejections_sort(&inputs->rejections);
    TD_TRY(td_uncount_rejected_defaults(inputs, b.body_records));
    return check_output_rows(result->outputs, result->record_count, inputs->err);
}
