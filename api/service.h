/* What all requests share, and the two calls that answer one. Thread-safe. */
#pragma once

#include "api/http/tokens.h"
#include "api/metrics/metrics.h"

typedef struct {
    size_t body_bytes, request_memory, memory;
} td_limits;

struct td_service {
    td_limits limits;
    td_memory memory;
    td_metrics metrics;
    td_tokens tokens;
    atomic_bool draining;
    pthread_mutex_t lock; /* for what a reload swaps */
    td_pipeline_set *pipelines;
};

/* Call td_service_release afterwards, whatever the result. */
td_status td_service_init(td_service *service, td_limits limits, td_error *err);
void td_service_release(td_service *service);

/* Loads a folder and swaps it in; on failure the old set stays. */
td_status td_service_load_pipelines(td_service *service, const char *folder, td_error *err);
/* The current set, or NULL, for td_pipeline_set_release. */
td_pipeline_set *td_service_hold_pipelines(td_service *service);

/* Looks at the method, the path and the headers, before any body is read. On failure the reply is set. */
td_status td_service_admit(td_exchange *exchange);
/* Sets the reply of an admitted exchange; or leaves the exchange as it was and returns TD_DEFERRED, if the job is past
 * its arena's allowance. Then *work is the least that it needs. */
td_status td_service_answer(td_exchange *exchange, uint64_t *work);

/* Fails if a body of `size` bytes is past the limit. */
td_status td_service_check_body(const td_service *service, uint64_t size, td_error *err);
