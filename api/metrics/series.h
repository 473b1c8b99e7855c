/* What is counted for one operator or pipeline. */
#pragma once

#include "api/metrics/metrics.h"

enum { TD_STATUS_COUNT = 15, TD_BUCKET_COUNT = 18 };

extern const unsigned td_counted_statuses[TD_STATUS_COUNT];
/* Upper bounds; the last bucket has none. */
extern const uint64_t td_bucket_bounds_us[TD_BUCKET_COUNT - 1];

typedef struct {
    atomic_uint_least64_t buckets[TD_BUCKET_COUNT], sum_ns;
} td_histogram;

struct td_series {
    td_series *next;
    const char *kind;
    char name[TD_LONGEST_PIPELINE_NAME + 1];
    atomic_uint_least64_t received, sent;
    td_histogram durations[TD_STATUS_COUNT], waits[TD_STATUS_COUNT];
};

/* The first if `series` is NULL, and NULL after the last. */
td_series *td_series_after(td_metrics *metrics, const td_series *series);
