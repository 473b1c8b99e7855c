#include "tests/fuzz/harness.h"

#include "core/json/cursor.h"

#include <stdlib.h>

enum { MOST_PAIRS = 16 };

td_service *fuzz_service(void) {
    static td_service service;
    td_limits limits = {.body_bytes = 1 << 20, .request_memory = 1 << 20, .memory = 64 << 20};
    if (!service.limits.memory && td_service_init(&service, limits, &(td_error){0}) != TD_OK) abort();
    return &service;
}

static void check_reply(const td_reply *reply) {
    if (reply->status != 200 && reply->status / 100 != 4) abort();
    char *body = malloc(reply->size + 1), *at = body;
    if (!body) abort();
    for (size_t i = 0; i < reply->segment_count; i++)
        at = mempcpy(at, reply->segments[i].bytes, reply->segments[i].size);
    bool is_json = strcmp(reply->content_type, TD_JSON_TYPE) == 0;
    if (is_json && td_json_check(td_span(body, at), NULL, &(td_error){0}) != TD_OK) abort();
    free(body);
}

void fuzz_request(const char *method, td_string input, td_header header, td_string value) {
    static const char *const accepted[] = {"*/*", TD_JSON_TYPE, "application/x-safetensors", "application/x-npy"};
    td_exchange exchange;
    td_exchange_init(&exchange, fuzz_service());
    td_request *request = &exchange.request;
    td_string query = td_split(&input, '\n');
    td_pair pairs[MOST_PAIRS];
    *request = (td_request){.method = td_str(method), .path = td_split(&query, '?'), .query = pairs};
    for (; query.bytes && request->query_count < MOST_PAIRS; request->query_count++) {
        td_pair *pair = &pairs[request->query_count];
        pair->value = td_split(&query, '&');
        pair->key = td_split(&pair->value, '=');
    }
    request->body = input.bytes ? input : td_str("");
    request->headers[TD_HEADER_ACCEPT] = td_str(accepted[input.size % 4]);
    request->headers[header] = value;

    uint64_t work;
    if (td_admit(&exchange) == TD_OK) td_answer(&exchange, &work);
    check_reply(&exchange.reply);
    td_exchange_release(&exchange);
    if (atomic_load(&fuzz_service()->memory.in_use)) abort();
}

void fuzz_post(const char *line, td_string body, const char *type) {
    size_t size = strlen(line) + body.size;
    char *input = malloc(size);
    if (!input) abort();
    memcpy(mempcpy(input, line, strlen(line)), body.bytes, body.size);
    fuzz_request("POST", (td_string){input, size}, TD_HEADER_CONTENT_TYPE, td_str(type));
    free(input);
}
