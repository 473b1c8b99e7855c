#include "api/service/metrics.h"

#include "core/ops/registry.h"

#include <stdio.h>
#include <stdlib.h>

const unsigned td_counted_statuses[] = {200, 400, 401, 404, 405, 406, 408, 412, 413, 415, 422, TD_CLIENT_LEFT,
                                        503, 504, 500};
const uint64_t td_bucket_bounds_us[] = {50,    100,    250,    500,    1000,    2500,    5000,     10000,   25000,
                                        50000, 100000, 250000, 500000, 1000000, 2500000, 10000000, 30000000};

static void label(td_series *series, const char *kind, const char *name) {
    series->kind = kind;
    (void)snprintf(series->name, sizeof series->name, "%s", name);
}

td_status td_metrics_init(td_metrics *metrics, td_error *err) {
    td_series *fixed = calloc(td_op_count + 2, sizeof *fixed);
    *metrics = (td_metrics){.operators = fixed};
    if (!fixed) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    metrics->inline_pipelines = &fixed[td_op_count];
    metrics->all_else = &fixed[td_op_count + 1];
    for (size_t i = 0; i < td_op_count; i++) label(&fixed[i], "operator", td_ops[i]->name);
    label(metrics->inline_pipelines, "inline_pipeline", "");
    label(metrics->all_else, "other", "");
    return TD_OK;
}

void td_metrics_release(td_metrics *metrics) {
    free(metrics->operators);
}

td_series *td_series_of_pipeline(const char *name) {
    td_series *series = calloc(1, sizeof *series);
    if (!series) return NULL;
    label(series, "pipeline", name);
    return td_series_hold(series);
}

td_series *td_series_hold(td_series *series) {
    atomic_fetch_add(&series->holders, 1);
    return series;
}

void td_series_release(td_series *series) {
    if (series && atomic_fetch_sub(&series->holders, 1) == 1) free(series);
}
