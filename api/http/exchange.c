#include "api/http/exchange.h"

#include "api/service.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

const char *const td_header_names[TD_HEADER_COUNT] = {
    [TD_HEADER_CONTENT_TYPE] = "Content-Type",
    [TD_HEADER_CONTENT_ENCODING] = "Content-Encoding",
    [TD_HEADER_ACCEPT] = "Accept",
    [TD_HEADER_AUTHORIZATION] = "Authorization",
    [TD_HEADER_PIPELINE] = "X-Tensord-Pipeline",
    [TD_HEADER_INFERENCE_LENGTH] = "Inference-Header-Content-Length",
};

void td_exchange_init(td_exchange *exchange, td_service *service) {
    *exchange = (td_exchange){.service = service,
                              .op = -1,
                              .request.body = td_str(""),
                              .arena = td_arena_make(&service->memory, service->limits.request_memory)};
}

void td_exchange_release(td_exchange *exchange) {
    td_arena_release(&exchange->arena);
    free(exchange->reply.problem);
    exchange->reply.problem = NULL;
    td_pipeline_set_release(exchange->pipelines);
    exchange->pipelines = NULL;
}

const td_pipeline_set *td_exchange_pipelines(td_exchange *exchange) {
    if (!exchange->pipelines) exchange->pipelines = td_service_hold_pipelines(exchange->service);
    return exchange->pipelines;
}

void td_reply_add_header(td_reply *reply, const char *name, const char *format, ...) {
    assert(reply->header_count < TD_MAX_REPLY_HEADERS);
    td_reply_header *header = &reply->headers[reply->header_count++];
    header->name = name;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(header->value, sizeof header->value, format, values);
    va_end(values);
}

void td_reply_constant(td_reply *reply, unsigned status, const char *content_type, td_string text) {
    reply->status = status;
    reply->content_type = content_type;
    reply->whole = text;
    reply->parts = &reply->whole;
    reply->part_count = 1;
    reply->size = text.size;
}

td_output td_exchange_output(td_exchange *exchange, td_error *err) {
    return (td_output){.arena = &exchange->arena, .err = err};
}

td_status td_reply_output(td_reply *reply, const char *content_type, td_output *out) {
    TD_TRY(td_output_finish(out));
    reply->status = 200;
    reply->content_type = content_type;
    reply->parts = (const td_string *)out->parts.bytes;
    reply->part_count = out->parts.size / sizeof(td_string);
    reply->size = td_output_size(out);
    return TD_OK;
}
