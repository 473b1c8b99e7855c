/* The routes that run a job. */
#include "api/handlers/handlers.h"
#include "api/http/inflate.h"
#include "api/oip/infer.h"
#include "api/run/mistakes.h"
#include "api/run/negotiation.h"
#include "api/run/query.h"
#include "core/job/execute.h"

static td_status execute(td_exchange *exchange, td_job *job, td_result *result) {
    td_status status = td_job_execute(job, result);
    /* The metrics go by these, whatever the outcome. */
    exchange->op = job->op;
    exchange->has_steps = td_job_has_steps(job);
    return status;
}

static td_status run(td_exchange *exchange, td_job *job, td_result *result) {
    const td_request *request = &exchange->request;
    td_string body;
    TD_TRY(td_inflate_body(exchange, &body, job->err));
    TD_TRY(td_job_foresee(job, body.size));
    const td_format *incoming = td_request_format(request, body), *outgoing;
    TD_TRY(td_reply_format(job, request, incoming, &outgoing));
    td_layout layout;
    TD_TRY(td_read_query(job, request, &layout));
    TD_TRY(td_check_reply_format(job, outgoing, layout));
    job->inputs.options.needs_utf8_outputs = job->inputs.options.skips_bad_records; /* no such reply holds bytes */
    TD_TRY(td_read_body(job, request, incoming, body));

    TD_TRY(execute(exchange, job, result));
    td_output out = td_exchange_output(exchange, job->err);
    TD_TRY(td_write_result(outgoing, &out, result, layout));
    return td_reply_output(&exchange->reply, td_content_type(outgoing), &out);
}

/* The protocol has one format, whatever Content-Type and Accept say. */
static td_status infer(td_exchange *exchange, td_job *job, td_result *result) {
    td_string body;
    TD_TRY(td_inflate_body(exchange, &body, job->err));
    TD_TRY(td_job_foresee(job, body.size));
    td_layout layout;
    TD_TRY(td_read_query(job, &exchange->request, &layout));
    if (layout == TD_LAYOUT_RECORDS)
        return td_fail(job->err, TD_ERR_ARG, NULL, "/v2 replies with tensors; layout=records is for /v1/pipelines");
    if (job->inputs.options.kept_count)
        return td_fail(job->err, TD_ERR_ARG, NULL, "/v2 replies with tensors; keep is for /v1/pipelines");
    td_infer_options options = {0};
    td_status status = td_read_infer_body(job, body, exchange->request.headers[TD_HEADER_INFERENCE_LENGTH], &options);
    TD_TRY(td_explain_file_name(job, body, (td_string){0}, status));
    TD_TRY(execute(exchange, job, result));
    return td_reply_inference(exchange, result, &options, job->err);
}

static td_status conclude(const td_job *job, const td_result *result, td_status status) {
    if (status != TD_OK) return td_job_explain(job, status);
    td_job_count(job, result);
    return TD_OK;
}

td_status td_handle_run(td_exchange *exchange, td_error *err) {
    td_job job = td_job_of_path(exchange, err);
    td_result result;
    td_status status = run(exchange, &job, &result);
    return conclude(&job, &result, status);
}

td_status td_handle_infer(td_exchange *exchange, td_error *err) {
    td_job job = td_job_of_path(exchange, err);
    td_result result;
    td_status status = infer(exchange, &job, &result);
    return conclude(&job, &result, status);
}
