#include "api/service.h"

#include "api/problem.h"
#include "api/routes.h"

enum { LARGEST_CACHE = 512 << 20 };

void td_service_init(td_service *service, td_limits limits) {
    *service = (td_service){.limits = limits};
    td_memory_init(&service->memory, limits.memory,
                   limits.memory / 8 < LARGEST_CACHE ? limits.memory / 8 : LARGEST_CACHE);
}

void td_service_release(td_service *service) {
    td_memory_trim(&service->memory);
}

td_status td_service_admit(td_exchange *exchange) {
    td_error err;
    td_status status = td_route_find(exchange, &err);
    if (status != TD_OK) td_reply_problem(exchange, &err);
    return status;
}

td_status td_service_answer(td_exchange *exchange, uint64_t *work) {
    td_error err;
    td_arena mark = exchange->arena;
    td_status status = exchange->route->handle(exchange, &err);
    *work = exchange->arena.work;
    if (status == TD_OK) return TD_OK;
    td_arena_rewind(&exchange->arena, &mark);
    if (status == TD_DEFERRED)
        exchange->reply.header_count = 0;
    else
        td_reply_problem(exchange, &err);
    return status;
}

td_status td_service_check_body(const td_service *service, uint64_t size, td_error *err) {
    if (size <= service->limits.body_bytes) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, NULL, "the body is larger than the %zu bytes of --max-body-bytes",
                   service->limits.body_bytes);
}
