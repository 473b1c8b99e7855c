#include "server/cli/commands.h"

#include "api/run/codecs.h"
#include "core/io/file.h"
#include "core/io/safetensors.h"

#include <stdio.h>

static td_status run(const td_config *config, td_exchange *exchange, td_error *err) {
    td_request *request = &exchange->request;
    if (config->pipeline && config->pipelines)
        TD_TRY(td_service_load_pipelines(exchange->service, config->pipelines, err));
    TD_TRY(td_file_read(config->operand, &request->body, &exchange->arena, err));
    TD_TRY(td_service_check_body(exchange->service, request->body.size, err));
    if (td_looks_like_safetensors(request->body))
        request->headers[TD_HEADER_CONTENT_TYPE] = td_str(td_safetensors_codec.media_type);

    uint64_t work;
    td_status status = td_service_admit(exchange);
    if (status == TD_OK) status = td_service_answer(exchange, &work);
    const td_reply *reply = &exchange->reply;
    for (size_t i = 0; i < reply->part_count; i++) (void)fwrite(reply->parts[i].bytes, 1, reply->parts[i].size, stdout);
    if (fflush(stdout) || ferror(stdout)) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot write the reply");
    return status == TD_OK ? TD_OK : td_fail(err, status, NULL, "the request failed with status %u", reply->status);
}

td_status td_command_run(const td_config *config, td_service *service, td_error *err) {
    td_exchange exchange;
    td_exchange_init(&exchange, service);
    td_phrase path = config->pipeline ? td_phrase_of("/v1/pipelines/%s", config->pipeline) : td_phrase_of("/v1/run");
    exchange.request.method = td_str("POST");
    exchange.request.path = td_str(path.text);
    td_status status = run(config, &exchange, err);
    td_exchange_release(&exchange);
    return status;
}

td_status td_command_check(const td_config *config, td_service *service, td_error *err) {
    TD_TRY(td_service_load_pipelines(service, config->operand, err));
    const td_pipeline_set *set = service->pipelines;
    if (!set->count) printf("%s has no .json files\n", config->operand);
    for (const td_stored *stored = set->items; stored < set->items + set->count; stored++)
        printf("%s: ok, %zu steps, version %s\n", stored->name, stored->pipeline.step_count, stored->version);
    return TD_OK;
}
