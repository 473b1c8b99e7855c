#include "api/answer.h"

#include "api/http/problem.h"
#include "api/routes.h"

td_status td_admit(td_exchange *exchange) {
    td_error err;
    td_status status = td_route_find(exchange, &err);
    /* Without a token, not even what exists is told. */
    if ((status != TD_OK || !td_route_is_open(exchange)) &&
        td_tokens_check(&exchange->service->tokens, exchange->request.headers[TD_HEADER_AUTHORIZATION], &err) !=
            TD_OK) {
        status = TD_ERR_UNAUTHORIZED;
        exchange->reply.header_count = 0;
    }
    if (status == TD_OK && exchange->route->find) status = exchange->route->find(exchange, &err);
    exchange->reply.admitted_headers = exchange->reply.header_count;
    if (status != TD_OK) td_reply_problem(exchange, &err);
    return status;
}

td_status td_readmit(td_exchange *exchange, td_error *err) {
    if (!exchange->put_aside) return TD_OK;
    exchange->put_aside = false;
    exchange->reply.header_count = 0;
    td_status status = exchange->route->find(exchange, err);
    exchange->reply.admitted_headers = exchange->reply.header_count;
    return status;
}

/* False if the exchange may not use the reserve, or does already. The body is dropped, so no request can fill it. */
static bool move_to_reserve(td_exchange *exchange) {
    td_memory *reserve = &exchange->service->reserve;
    if (!exchange->route->is_probe || exchange->arena.memory == reserve) return false;
    td_arena_release(&exchange->arena);
    exchange->request.body = td_str("");
    td_work work = exchange->arena.work;
    exchange->arena = td_arena_make(reserve, reserve->limit);
    exchange->arena.work = work;
    return true;
}

td_status td_answer(td_exchange *exchange, uint64_t *work) {
    td_error err;
    td_arena mark = exchange->arena;
    td_status status = exchange->route->handle(exchange, &err);
    if ((status == TD_ERR_BUSY || status == TD_ERR_TOO_LARGE) && move_to_reserve(exchange)) {
        mark = exchange->arena;
        status = exchange->route->handle(exchange, &err);
    }
    *work = exchange->arena.work.charged;
    if (status == TD_OK) return TD_OK;
    td_arena_rewind(&exchange->arena, &mark);
    if (status == TD_DEFERRED)
        exchange->reply.header_count = exchange->reply.admitted_headers;
    else
        td_reply_problem(exchange, &err);
    return status;
}
