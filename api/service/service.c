#include "api/service/service.h"

enum { LARGEST_CACHE = 512 << 20, RESERVE = 4 << 20 };

td_status td_service_init(td_service *service, td_limits limits, td_error *err) {
    *service =
        (td_service){.limits = limits, .lock = PTHREAD_MUTEX_INITIALIZER, .tokens.lock = PTHREAD_RWLOCK_INITIALIZER};
    td_memory_init(&service->memory, limits.memory,
                   limits.memory / 8 < LARGEST_CACHE ? limits.memory / 8 : LARGEST_CACHE);
    service->memory.names = (td_limit_names){"--max-request-memory", "--max-memory", "--request-timeout"};
    td_memory_init(&service->reserve, RESERVE, 0);
    service->reserve.names = (td_limit_names){"the reserve for probes", "the reserve for probes", "--request-timeout"};
    TD_TRY(td_metrics_init(&service->metrics, err));
    return td_catalog_make(&service->catalog, NULL, service->memory.names, TD_FOR_CALLERS, NULL, err);
}

void td_service_release(td_service *service) {
    td_catalog_release(service->catalog);
    td_tokens_release(&service->tokens);
    td_metrics_release(&service->metrics);
    td_memory_trim(&service->memory);
}

td_status td_service_load_catalog(const td_service *service, const char *folder, td_catalog **fresh, td_error *err) {
    td_audience audience = service->reveals_constants ? TD_FOR_OWNER : TD_FOR_CALLERS;
    return td_catalog_make(fresh, folder, service->memory.names, audience, service->catalog, err);
}

void td_service_swap_catalog(td_service *service, td_catalog *fresh) {
    pthread_mutex_lock(&service->lock);
    td_catalog *old = service->catalog;
    service->catalog = fresh;
    pthread_mutex_unlock(&service->lock);
    td_catalog_release(old);
}

td_status td_service_swap_pipelines(td_service *service, const char *folder, td_error *err) {
    td_catalog *fresh;
    TD_TRY(td_service_load_catalog(service, folder, &fresh, err));
    td_service_swap_catalog(service, fresh);
    return TD_OK;
}

td_catalog *td_service_hold_catalog(td_service *service) {
    pthread_mutex_lock(&service->lock);
    td_catalog *catalog = service->catalog;
    atomic_fetch_add(&catalog->holders, 1);
    pthread_mutex_unlock(&service->lock);
    return catalog;
}

td_status td_service_check_body(const td_service *service, uint64_t size, td_error *err) {
    if (size <= service->limits.body_bytes) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, NULL, "the body is larger than the %zu bytes of --max-body-bytes",
                   service->limits.body_bytes);
}
