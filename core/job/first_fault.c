#include "core/job/first_fault.h"

#include "core/io/flat.h"
#include "core/rows/match.h"

static td_status read_and_match(td_job *job, td_body_reader *read, td_string body) {
    TD_TRY(read(job, body));
    TD_TRY(td_join_ragged_values(&job->inputs.values, job->arena, job->err));
    TD_NEW(td_tensor, tensors, job->inputs.stored->pipeline.variable_count, job->arena, job->err);
    return td_inputs_match(&job->inputs, tensors);
}

td_status td_blame_first_unreadable(td_job *unread, td_body_reader *read, td_string body, td_status failure) {
    td_inputs *inputs = &unread->inputs;
    if (!inputs->stored || !inputs->stored->row_wise || inputs->options.skips_bad_records || !td_is_refusal(failure))
        return failure;
    td_error *err = unread->err, earliest = *err;
    /* The scan of a column's shape knows only the row that is unlike those before it, which may be the good one. */
    if (err->record < 0 && err->row >= 0) earliest.record = inputs->options.first_record + err->row;
    if (earliest.record <= inputs->options.first_record) return failure;

    inputs->options.skips_bad_records = true;
    inputs->earliest_fault = &earliest;
    td_status status = read_and_match(unread, read, body);
    inputs->earliest_fault = NULL;
    if (status == TD_DEFERRED) return status;
    *err = earliest; /* also if the search has met a limit */
    return td_failure(err);
}
