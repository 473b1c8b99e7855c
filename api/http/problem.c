#include "api/http/problem.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const advice[TD_ADVICE_COUNT] = {
    [TD_NO_ADVICE] = "",
    [TD_LIST_OPERATORS] = ", as does GET /v1/ops",
    [TD_DECLARE_GZIP] = ", which needs Content-Encoding: gzip",
    [TD_DECLARE_SAFETENSORS] = ", which needs Content-Type: application/x-safetensors",
    [TD_DECLARE_JSON] = "; for JSON, send Content-Type: application/json",
    [TD_DECLARE_CSV] = ", which needs Content-Type: text/csv and curl's --data-binary (or a .csv file for tensord run)",
    [TD_DECLARE_JSON_LINES] = ", which needs Content-Type: application/x-ndjson (or a .jsonl file for tensord run)",
    [TD_QUOTE_FOR_SHELL] = ", and Windows shells need the body in a file: curl -d @body.json",
    [TD_KEEP_LINE_ENDS] = ": curl -d removes them, and --data-binary keeps them",
    [TD_ASK_FOR_JSON] = "; send Accept: application/json",
    [TD_ASK_FOR_NAMED_TENSORS] = "; send Accept: application/x-safetensors or application/json",
    [TD_ASK_FOR_RAW_BYTES] = "; the binary form of /v2 (binary_data_output) carries any bytes",
    [TD_ASK_FOR_RAW_BYTES_OR_JSON] = "; the binary form of /v2 carries any bytes, and application/json a NUL",
};

static void add_fact(json_t *problem, const char *key, int64_t number) {
    if (number >= 0) json_object_set_new(problem, key, json_integer(number));
}

char *td_problem_text(const td_error *err) {
    json_t *problem = json_pack("{s:s+,s:s,s:s}", "error", td_error_message(err).text, advice[err->advice], "code",
                                td_problem_of(err->code).code, "at", err->at);
    add_fact(problem, "record", err->record);
    add_fact(problem, "step", err->step);
    add_fact(problem, "line", err->line);
    add_fact(problem, "column", err->column);
    size_t size = json_dumpb(problem, NULL, 0, JSON_COMPACT);
    char *text = size ? malloc(size + 2) : NULL;
    if (text) {
        size_t written = json_dumpb(problem, text, size, JSON_COMPACT);
        memcpy(text + written, "\n", sizeof "\n");
    }
    json_decref(problem);
    return text;
}

void td_reply_problem(td_exchange *exchange, const td_error *err) {
    td_reply *reply = &exchange->reply;
    reply->header_count = reply->admitted_headers;
    free(reply->problem);
    reply->problem = td_problem_text(err);
    td_status code = reply->problem ? err->code : TD_ERR_BUSY;
    const char *text =
        reply->problem ? reply->problem : "{\"error\":\"out of memory\",\"code\":\"busy\",\"at\":\"\"}\n";
    td_reply_constant(reply, td_problem_of(code).status, TD_JSON_TYPE, td_str(text));
    if (reply->status == 422 && td_is_protocol_request(&exchange->request)) reply->status = 400;
    reply->failure = code;
    if (code == TD_ERR_UNAUTHORIZED) td_reply_add_header(reply, "WWW-Authenticate", "Bearer");
    if (code == TD_ERR_BUSY) td_reply_add_header(reply, "Retry-After", "1");
}

void td_reply_timeout(td_exchange *exchange, td_status code, const char *activity) {
    td_error err;
    td_error_set(&err, code, NULL, "--request-timeout passed while the request was %s", activity);
    td_reply_problem(exchange, &err);
}
