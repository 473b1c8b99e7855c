#include "server/cli/run.h"

#include "api/handlers/models.h"
#include "api/http/problem.h"
#include "api/run/negotiation.h"
#include "api/run/query.h"
#include "core/io/file.h"
#include "core/job/execute.h"
#include "core/job/formats.h"

#include <stdio.h>
#include <stdlib.h>

/* The flags, as a request would have them. */
static td_status read_flags(const td_job *job, const td_config *config, td_request *request) {
    *request = (td_request){0};
    if (config->accept) request->headers[TD_HEADER_ACCEPT] = td_str(config->accept);
    td_buffer pairs = {0};
    for (td_string rest = td_str(config->query ? config->query : ""); rest.size; request->query_count++) {
        td_pair pair = {.value = td_split(&rest, '&')};
        pair.key = td_split(&pair.value, '=');
        TD_TRY(td_buffer_append(&pairs, &pair, sizeof pair, job->arena, job->err));
    }
    request->query = (td_pair *)pairs.bytes;
    return TD_OK;
}

static td_status run_body(td_job *job, const td_config *config, td_string body, td_output *out) {
    const td_format *format = td_format_of_file(config->operand, body), *outgoing;
    td_request request;
    TD_TRY(read_flags(job, config, &request));
    TD_TRY(td_reply_format(job, &request, format, &outgoing));
    td_layout layout;
    TD_TRY(td_read_query(job, &request, &layout));
    TD_TRY(td_check_reply_format(job, outgoing, layout));
    job->inputs.options.needs_utf8_outputs = job->inputs.options.skips_bad_records;
    td_result result;
    TD_TRY(format->read(job, body));
    TD_TRY(td_job_execute(job, &result));
    TD_TRY(td_write_result(outgoing, out, &result, layout));
    return td_output_finish(out);
}

static td_status answer(const td_pipeline_set *set, const td_config *config, td_string body, td_output *out) {
    const td_stored *stored = NULL;
    if (config->pipeline) TD_TRY(td_require_pipeline(set, td_str(config->pipeline), &stored, out->err));
    td_job job = td_job_start(stored, out->arena, out->err);
    td_status status = run_body(&job, config, body, out);
    return td_job_explain(&job, status);
}

static void print_result(const td_output *out) {
    const td_string *segments = (const td_string *)out->segments.bytes;
    for (size_t i = 0; i < out->segments.size / sizeof *segments; i++)
        (void)fwrite(segments[i].bytes, 1, segments[i].size, stdout);
}

/* A refusal is the reply, so it goes to standard output, in the server's form. */
static void print_refusal(const td_error *err) {
    char *text = td_problem_text(err);
    if (text) (void)fputs(text, stdout);
    free(text);
}

static td_status run(const td_config *config, const td_service *service, td_pipeline_set *set, td_arena *arena,
                     td_error *err) {
    if (config->pipeline && config->pipelines)
        TD_TRY(td_pipeline_set_from_folder(set, config->pipelines, service->memory.names, TD_FOR_OWNER, err));
    td_string body;
    TD_TRY(td_file_read(config->operand, &body, arena, err));
    TD_TRY(td_service_check_body(service, body.size, err));

    td_output out = {.arena = arena, .err = err};
    td_status status = answer(set, config, body, &out);
    if (status == TD_OK)
        print_result(&out);
    else
        print_refusal(err);
    if (fflush(stdout) || ferror(stdout)) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot write the reply");
    if (status == TD_OK) return TD_OK;
    return td_fail(err, status, NULL, "the request failed with status %u", td_problem_of(status).status);
}

td_status td_command_run(const td_config *config, td_service *service, td_error *err) {
    td_pipeline_set set = {0};
    td_arena arena = td_arena_make(&service->memory, service->limits.request_memory);
    td_status status = run(config, service, &set, &arena, err);
    td_arena_release(&arena);
    td_pipeline_set_release(&set);
    return status;
}
