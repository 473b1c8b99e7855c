/* Counters for Prometheus. Every label comes from the server's own tables and files, never from a request.
 * Thread-safe. */
#pragma once

#include "api/service/status.h"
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
typedef struct {
    atomic_size_t holders; /* of a pipeline's: the catalogs that have it */
    atomic_uint statuses;  /* a bit for each that has been counted */
    const char *kind;
    char name[TD_LONGEST_PIPELINE_NAME + 1];
    atomic_uint_least64_t received, sent;
    td_histogram durations[TD_STATUS_COUNT], waits[TD_STATUS_COUNT];
} td_series;

typedef struct {
    size_t connections, queued;
    uint64_t dropped_log_lines;
} td_gauges;

typedef struct {
    td_series *operators;                   /* in the order of td_ops */
    td_series *inline_pipelines, *all_else; /* these follow the operators */
    atomic_uint_least64_t refusals[TD_FAILURE_COUNT], reloads[2];
    td_gauges (*read_gauges)(void *context); /* set by whoever has connections */
    void *gauge_context;
} td_metrics;

td_status td_metrics_init(td_metrics *metrics, td_error *err);
void td_metrics_release(td_metrics *metrics);

/* The caller holds the result, which is NULL if there is no memory. */
td_series *td_series_of_pipeline(const char *name);
td_series *td_series_hold(td_series *series);
/* Takes NULL too. */
void td_series_release(td_series *series);
