#include "server/commands.h"

#include "api/codecs.h"
#include "api/file.h"
#include "api/formats/safetensors.h"

static td_status run(const td_config *config, td_exchange *exchange, td_error *err) {
    td_request *request = &exchange->request;
    request->method = td_str("POST");
    request->path = td_str("/v1/run");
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
    td_status status = run(config, &exchange, err);
    td_exchange_release(&exchange);
    return status;
}
