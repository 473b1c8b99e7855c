#include "core/job/csv_body.h"

#include "core/base/magic.h"
#include "core/job/json_body.h"
#include "core/rows/csv/table.h"

static td_status fail_format(td_error *err, const char *hint, td_advice advice) {
    td_error_set(err, TD_ERR_MALFORMED, NULL, "the body is not CSV%s", hint);
    return td_error_advise(err, advice);
}

static td_status refuse_binary(td_string body, td_error *err) {
    if (td_foreign_format(body)) return fail_format(err, td_foreign_format(body), TD_NO_ADVICE);
    if (td_starts_with(body, "\x1F\x8B")) return fail_format(err, "; this is gzip", TD_DECLARE_GZIP);
    if (td_looks_like_safetensors(body))
        return fail_format(err, "; this looks like safetensors", TD_DECLARE_SAFETENSORS);
    return TD_OK;
}

/* A request's object is JSON under any type, and other JSON is refused. A header may start with a bracket too. */
static td_status check_for_json(td_job *job, td_string body, bool *is_json) {
    TD_TRY(td_is_json_request(job, body, is_json));
    td_json json = td_json_open(body, job->arena, job->err);
    char first = td_json_peek(&json);
    if (*is_json || (first != '{' && first != '[')) return TD_OK;
    td_status status = td_json_skip(&json, NULL);
    if (status != TD_OK) return td_is_refusal(status) ? TD_OK : status;
    if (td_json_peek(&json) == '{') return fail_format(job->err, "; this looks like JSON Lines", TD_DECLARE_JSON_LINES);
    if (json.at < json.end) return TD_OK;
    *is_json = first == '{'; /* a request may leave out every input */
    return *is_json ? TD_OK : fail_format(job->err, ", but a JSON array", TD_DECLARE_JSON);
}

static td_status read_body(td_job *job, td_string body, char separator) {
    bool is_json = !job->inputs.stored; /* a table needs declared inputs */
    if (!is_json) TD_TRY(check_for_json(job, body, &is_json));
    if (is_json) return td_read_json_body(job, body);
    TD_TRY(refuse_binary(body, job->err));
    return td_read_csv_table(&job->inputs, body, separator);
}

td_status td_read_csv_body(td_job *job, td_string body) {
    return read_body(job, body, ',');
}

td_status td_read_tsv_body(td_job *job, td_string body) {
    return read_body(job, body, '\t');
}
