#include "core/job/selection.h"

#include "core/pipeline/narrowing.h"

td_status td_list_outputs(const td_job *job, td_string text, td_buffer *labels) {
    if (!job->inputs.stored) return td_fail(job->err, TD_ERR_ARG, NULL, "outputs= is only for a stored pipeline");
    const td_index *known = &job->inputs.stored->pipeline.labels;
    if (td_index_find(known, text) >= 0) return td_buffer_append(labels, &text, sizeof text, job->arena, job->err);
    for (const char *at = text.bytes, *end = at + text.size, *comma; at < end; at = comma + (comma < end)) {
        comma = memchr(at, ',', (size_t)(end - at));
        if (!comma) comma = end;
        td_string label = td_span(at, comma);
        if (td_index_find(known, label) < 0) label = td_trim(label);
        TD_TRY(td_buffer_append(labels, &label, sizeof label, job->arena, job->err));
    }
    return TD_OK;
}

td_status td_job_select_outputs(td_job *job, const td_buffer *labels) {
    TD_NEW(td_stored, narrowed, 1, job->arena, job->err);
    *narrowed = *job->inputs.stored;
    TD_TRY(td_pipeline_narrow(&narrowed->pipeline, (const td_string *)labels->bytes, labels->size / sizeof(td_string),
                              job->arena, job->err));
    job->inputs.stored = narrowed;
    return TD_OK;
}
