#include "api/service.h"

#include "api/http/problem.h"
#include "api/routes.h"

enum { LARGEST_CACHE = 512 << 20 };

td_status td_service_init(td_service *service, td_limits limits, td_error *err) {
    *service =
        (td_service){.limits = limits, .lock = PTHREAD_MUTEX_INITIALIZER, .tokens.lock = PTHREAD_RWLOCK_INITIALIZER};
    td_memory_init(&service->memory, limits.memory,
                   limits.memory / 8 < LARGEST_CACHE ? limits.memory / 8 : LARGEST_CACHE);
    service->memory.names = (td_limit_names){"--max-request-memory", "--max-memory", "--request-timeout"};
    return td_metrics_init(&service->metrics, err);
}

void td_service_release(td_service *service) {
    td_pipeline_set_release(service->pipelines);
    td_tokens_release(&service->tokens);
    td_metrics_release(&service->metrics);
    td_memory_trim(&service->memory);
}

td_status td_service_load_pipelines(td_service *service, const char *folder, td_error *err) {
    td_pipeline_set *fresh;
    TD_TRY(td_pipeline_set_load(&fresh, folder, service->memory.names, err));
    if (td_metrics_adopt(&service->metrics, fresh, err) != TD_OK) {
        td_pipeline_set_release(fresh);
        return td_failure(err);
    }
    pthread_mutex_lock(&service->lock);
    td_pipeline_set *old = service->pipelines;
    service->pipelines = fresh;
    pthread_mutex_unlock(&service->lock);
    td_pipeline_set_release(old);
    return TD_OK;
}

td_pipeline_set *td_service_hold_pipelines(td_service *service) {
    pthread_mutex_lock(&service->lock);
    td_pipeline_set *set = service->pipelines;
    if (set) atomic_fetch_add(&set->holders, 1);
    pthread_mutex_unlock(&service->lock);
    return set;
}

td_status td_service_admit(td_exchange *exchange) {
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

td_status td_service_answer(td_exchange *exchange, uint64_t *work) {
    td_error err;
    td_arena mark = exchange->arena;
    td_status status = exchange->route->handle(exchange, &err);
    *work = exchange->arena.work.charged;
    if (status == TD_OK) return TD_OK;
    td_arena_rewind(&exchange->arena, &mark);
    if (status == TD_DEFERRED)
        exchange->reply.header_count = exchange->reply.admitted_headers;
    else
        td_reply_problem(exchange, &err);
    return status;
}

td_status td_service_check_body(const td_service *service, uint64_t size, td_error *err) {
    if (size <= service->limits.body_bytes) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, NULL, "the body is larger than the %zu bytes of --max-body-bytes",
                   service->limits.body_bytes);
}
