/* The routes that look inside a stored pipeline. */
#include "api/handlers/handlers.h"
#include "api/http/inflate.h"
#include "api/run/negotiation.h"
#include "api/run/query.h"
#include "core/describe/step_description.h"
#include "core/job/execute.h"

#include <inttypes.h>

td_status td_handle_steps(td_exchange *exchange, td_error *err) {
    td_output out = td_exchange_output(exchange, err);
    td_write_steps(&out, &exchange->stored->pipeline);
    td_output_text(&out, "\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

typedef struct {
    uint64_t step, row;
} choice;

static td_status read_choice(const td_request *request, size_t step_count, choice *chosen, td_error *err) {
    bool has_step = false, has_row = false;
    for (size_t i = 0; i < request->query_count; i++) {
        td_pair pair = request->query[i];
        if (!pair.value.bytes) pair.value = td_str("");
        if (!pair.key.size && !pair.value.size) continue; /* a stray & */
        bool is_step = td_string_is(pair.key, "step"), *has = is_step ? &has_step : &has_row;
        if (!is_step && !td_string_is(pair.key, "row"))
            return td_fail(err, TD_ERR_ARG, NULL, "the query takes step and row, not %s", td_quote(pair.key).text);
        const char *key = is_step ? "step" : "row";
        if (*has) return td_fail(err, TD_ERR_ARG, NULL, "%s is given twice", key);
        *has = true;
        if (!td_parse_digits(pair.value, is_step ? &chosen->step : &chosen->row))
            return td_fail(err, TD_ERR_ARG, NULL, "%s must be a whole number from 0, not %s", key,
                           td_quote(pair.value).text);
    }
    if (!has_step) return td_fail(err, TD_ERR_ARG, NULL, "name a step in the query, as in ?step=0");
    if (chosen->step < step_count) return TD_OK;
    return td_fail(err, TD_ERR_ARG, NULL, "there is no step %" PRIu64 ": the pipeline has %zu, counted from 0",
                   chosen->step, step_count);
}

static td_status inspect(td_exchange *exchange, td_job *job, td_inspection *inspection) {
    const td_request *request = &exchange->request;
    const td_pipeline *pipeline = &exchange->stored->pipeline;
    choice chosen = {0};
    TD_TRY(read_choice(request, pipeline->step_count, &chosen, job->err));
    td_string body;
    TD_TRY(td_inflate_body(exchange, &body, job->err));
    TD_TRY(td_read_body(job, request, td_request_format(request, body), body));

    TD_TRY(td_inspect_step(inspection, pipeline, chosen.step, job->arena, job->err));
    job->prefix = &inspection->prefix;
    td_result result;
    TD_TRY(td_job_execute(job, &result));
    if (chosen.row > 0 && chosen.row >= (uint64_t)result.record_count)
        return td_fail(job->err, TD_ERR_ARG, NULL,
                       "there is no row %" PRIu64 ": the request has %" PRId64 ", counted from 0", chosen.row,
                       result.record_count);

    td_output out = td_exchange_output(exchange, job->err);
    TD_TRY(td_write_step_values(&out, inspection, result.outputs, (int64_t)chosen.row, result.record_count));
    td_output_text(&out, "\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

td_status td_handle_step_values(td_exchange *exchange, td_error *err) {
    td_job job = td_job_of_path(exchange, err);
    td_inspection inspection;
    td_status status = inspect(exchange, &job, &inspection);
    return status == TD_OK ? TD_OK : td_job_explain(&job, status);
}
