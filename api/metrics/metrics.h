/* Counters for Prometheus. Every label comes from the server's own tables and files, never from a request.
 * Thread-safe. */
#pragma once

#include "api/http/exchange.h"

typedef struct td_series td_series;

typedef struct {
    size_t connections, queued;
} td_gauges;

typedef struct {
    td_series *fixed;               /* one for each operator, then inline pipelines, then all else */
    _Atomic(td_series *) pipelines; /* a list that only grows, so that counts outlive reloads */
    atomic_uint_least64_t refusals[TD_DEFERRED], reloads[2];
    td_gauges (*read_gauges)(void *context); /* set by whoever has connections */
    void *gauge_context;
} td_metrics;

td_status td_metrics_init(td_metrics *metrics, td_error *err);
void td_metrics_release(td_metrics *metrics);

/* Gives each pipeline its series. One thread at a time. */
td_status td_metrics_adopt(td_metrics *metrics, td_pipeline_set *set, td_error *err);

enum { TD_CLIENT_LEFT = 499 }; /* as nginx has it */

typedef struct {
    unsigned status;
    uint64_t duration_ns, waited_ns, received, sent;
} td_outcome;

void td_metrics_record(const td_exchange *exchange, const td_outcome *outcome);
/* The operator or pipeline that an exchange ran, or "". */
const char *td_metrics_name_of(const td_exchange *exchange);
