/* Counters for Prometheus. Every label comes from the server's own tables and files, never from a request.
 * Thread-safe. */
#pragma once

#include "api/http/status.h"
#include "core/stored/stored.h"

enum { TD_CLIENT_LEFT = 499 }; /* as nginx has it */
enum { TD_STATUS_COUNT = 15, TD_BUCKET_COUNT = 18 };

/* The last also stands for any other. */
extern const unsigned td_counted_statuses[TD_STATUS_COUNT];
/* Upper bounds; the last bucket has none. */
extern const uint64_t td_bucket_bounds_us[TD_BUCKET_COUNT - 1];

typedef struct {
    atomic_uint_least64_t buckets[TD_BUCKET_COUNT], sum_ns;
} td_histogram;

/* What is counted for one operator or pipeline. */
typedef struct td_series {
    struct td_series *next;
    const char *kind;
    char name[TD_LONGEST_PIPELINE_NAME + 1];
    atomic_uint_least64_t received, sent;
    td_histogram durations[TD_STATUS_COUNT], waits[TD_STATUS_COUNT];
} td_series;

typedef struct {
    size_t connections, queued;
} td_gauges;

typedef struct {
    td_series *operators;                   /* in the order of td_ops */
    td_series *inline_pipelines, *all_else; /* these follow the operators */
    _Atomic(td_series *) pipelines;         /* a list that only grows, so that counts outlive reloads */
    atomic_uint_least64_t refusals[TD_FAILURE_COUNT], reloads[2];
    td_gauges (*read_gauges)(void *context); /* set by whoever has connections */
    void *gauge_context;
} td_metrics;

td_status td_metrics_init(td_metrics *metrics, td_error *err);
void td_metrics_release(td_metrics *metrics);

/* The series of a pipeline, which is made if it is new. One thread at a time. */
td_status td_metrics_pipeline(td_metrics *metrics, const char *name, td_series **series, td_error *err);

/* The first if `series` is NULL, and NULL after the last. */
td_series *td_series_after(td_metrics *metrics, const td_series *series);
