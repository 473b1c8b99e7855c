#include "tests/support/request.h"

#include "tests/support/testing.h"

#include <stdlib.h>

enum { MOST_PAIRS = 16 };

td_service *test_service(void) {
    static td_service service;
    if (!service.limits.memory)
        td_service_init(&service, (td_limits){.body_bytes = 4 << 20, .request_memory = 16 << 20, .memory = 256 << 20},
                        &(td_error){0});
    return &service;
}

static void set_target(td_request *request, td_string target, td_pair *query) {
    request->path = td_split(&target, '?');
    request->query = query;
    while (target.bytes) {
        assert_true(request->query_count < MOST_PAIRS);
        td_string value = td_split(&target, '&'), key = td_split(&value, '=');
        query[request->query_count++] = (td_pair){key, value};
    }
}

static test_reply gather(const td_reply *from) {
    test_reply reply = {from->status, from->content_type, calloc(from->size + 1, 1)};
    for (size_t i = 0; i < from->segment_count; i++) {
        memcpy(reply.body + reply.size, from->segments[i].bytes, from->segments[i].size);
        reply.size += from->segments[i].size;
    }
    assert_int_equal(reply.size, from->size);
    return reply;
}

test_reply send_request(td_service *service, test_request request) {
    td_exchange exchange;
    td_pair query[MOST_PAIRS];
    size_t in_use = service->memory.in_use;
    td_exchange_init(&exchange, service);
    exchange.request.method = td_str(request.method ? request.method : "POST");
    set_target(&exchange.request, td_str(request.target), query);
    for (size_t i = 0; i < TD_HEADER_COUNT; i++)
        if (request.headers[i]) exchange.request.headers[i] = td_str(request.headers[i]);
    /* A copy of the exact size lets AddressSanitizer see a read past the end. */
    char *body = request.body.size ? malloc(request.body.size) : NULL;
    if (body)
        exchange.request.body = (td_string){memcpy(body, request.body.bytes, request.body.size), request.body.size};
    if (request.allowance) exchange.arena.work.allowance = request.allowance;

    uint64_t work;
    bool deferred = td_admit(&exchange) == TD_OK && td_answer(&exchange, &work) == TD_DEFERRED;
    if (deferred) {
        exchange.arena.work.allowance = UINT64_MAX;
        assert_int_not_equal(td_answer(&exchange, &work), TD_DEFERRED);
    }
    test_reply reply = gather(&exchange.reply);
    reply.deferred = deferred;
    td_exchange_release(&exchange);
    free(body);
    assert_int_equal(service->memory.in_use, in_use);
    return reply;
}

char *double_quoted(const char *text) {
    char *copy = strdup(text);
    for (char *at = copy; (at = strchr(at, '\'')); at++) *at = '"';
    return copy;
}
