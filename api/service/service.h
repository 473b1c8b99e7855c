/* What all requests share. Thread-safe. */
#pragma once

#include "api/service/catalog.h"
#include "api/service/tokens.h"

typedef struct {
    size_t body_bytes, request_memory, memory;
} td_limits;

typedef struct {
    td_limits limits;
    td_memory memory;
    td_memory reserve; /* apart from `memory`, so that probes answer when that is full */
    td_metrics metrics;
    td_tokens tokens;
    bool reveals_constants; /* of the pipelines that are loaded from then on */
    atomic_bool draining;
    pthread_mutex_t lock; /* for what a reload swaps */
    td_catalog *catalog;
} td_service;

/* Call td_service_release afterwards, whatever the result. */
td_status td_service_init(td_service *service, td_limits limits, td_error *err);
void td_service_release(td_service *service);

/* Loads a folder and swaps it in; on failure the old set stays. One thread at a time. */
td_status td_service_swap_pipelines(td_service *service, const char *folder, td_error *err);
/* Its two halves, for a caller that may drop what was loaded. The swap takes over the caller's hold. */
td_status td_service_load_catalog(const td_service *service, const char *folder, td_catalog **fresh, td_error *err);
void td_service_swap_catalog(td_service *service, td_catalog *fresh);
/* The current one, for td_catalog_release. */
td_catalog *td_service_hold_catalog(td_service *service);

/* Fails if a body of `size` bytes is past the limit. */
td_status td_service_check_body(const td_service *service, uint64_t size, td_error *err);
