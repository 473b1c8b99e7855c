#include "core/job/row_wise.h"

#include "core/tensor/ragged.h"

#include <inttypes.h>

typedef struct {
    const td_pipeline *pipeline;
    const td_tensor *inputs;
    td_arena *arena;
    td_arena before_run;
} batch;

/* The work stays charged, so that a search on an event loop is deferred like any other long job. */
static void release_run(const batch *b) {
    uint64_t charged = b->arena->work.charged;
    td_arena_rewind(b->arena, &b->before_run);
    b->arena->work.charged = charged;
}

static td_status run_records(const batch *b, int64_t first, int64_t end, td_error *err) {
    release_run(b);
    TD_NEW(td_tensor, views, b->pipeline->variable_count, b->arena, err);
    for (size_t i = 0; i < b->pipeline->variable_count; i++) {
        views[i] = b->inputs[i];
        TD_TRY(td_view_rows(&views[i], first, end, b->arena, err));
    }
    td_values unused;
    return td_pipeline_run(b->pipeline, views, &unused, NULL, b->arena, err);
}

/* Halves the failing range until one record is left, and gives the outcome of that one alone. The halves add up to
 * one more run of the batch. */
static td_status run_first_faulty(const batch *b, int64_t record_count, int64_t *record, td_error *err) {
    int64_t first = 0, end = record_count;
    while (end - first > 1) {
        int64_t middle = first + (end - first) / 2;
        td_status status = run_records(b, first, middle, err);
        if (status == TD_OK)
            first = middle;
        else if (td_is_refusal(status))
            end = middle;
        else
            return status;
    }
    *record = first;
    return run_records(b, first, end, err);
}

/* The batch's own error stands if no record fails alone, or if the search runs out of time or memory. */
static td_status blame_record(const batch *b, int64_t record_count, td_error *err) {
    td_error own = {0};
    int64_t record = 0;
    td_status status = run_first_faulty(b, record_count, &record, &own);
    if (status == TD_DEFERRED) *err = own;
    if (!td_is_refusal(status)) return td_failure(err);
    *err = own;
    err->record = record;
    return td_failure(err);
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

td_status td_run_row_wise(const td_pipeline *pipeline, const td_tensor *inputs, int64_t record_count,
                          td_values *outputs, uint64_t *misses, td_arena *arena, td_error *err) {
    batch b = {pipeline, inputs, arena, *arena};
    td_status status = td_pipeline_run(pipeline, inputs, outputs, misses, arena, err);
    if (status == TD_OK) return check_output_rows(*outputs, record_count, err);
    return td_is_refusal(status) && record_count > 0 ? blame_record(&b, record_count, err) : status;
}
