#include "api/metrics/metrics.h"

#include "api/metrics/series.h"
#include "api/routes.h"
#include "api/service.h"
#include "core/op/registry.h"

#include <stdio.h>
#include <stdlib.h>

const unsigned td_counted_statuses[] = {200, 400, 401, 404, 405, 406, 408, 412, 413, 415, 422, TD_CLIENT_LEFT,
                                        503, 504, 500};
const uint64_t td_bucket_bounds_us[] = {50,    100,    250,    500,    1000,    2500,    5000,     10000,   25000,
                                        50000, 100000, 250000, 500000, 1000000, 2500000, 10000000, 30000000};

enum { INLINE_PIPELINES, ALL_ELSE, AFTER_OPERATORS };

static void label(td_series *series, const char *kind, const char *name) {
    series->kind = kind;
    (void)snprintf(series->name, sizeof series->name, "%s", name);
}

td_status td_metrics_init(td_metrics *metrics, td_error *err) {
    *metrics = (td_metrics){.fixed = calloc(td_op_count + AFTER_OPERATORS, sizeof(td_series))};
    if (!metrics->fixed) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
    for (size_t i = 0; i < td_op_count; i++) label(&metrics->fixed[i], "operator", td_ops[i]->name);
    label(&metrics->fixed[td_op_count + INLINE_PIPELINES], "inline_pipeline", "");
    label(&metrics->fixed[td_op_count + ALL_ELSE], "other", "");
    for (size_t i = 0; i < td_op_count + ALL_ELSE; i++) metrics->fixed[i].next = &metrics->fixed[i + 1];
    return TD_OK;
}

void td_metrics_release(td_metrics *metrics) {
    for (td_series *series = metrics->pipelines, *next; series; series = next) {
        next = series->next;
        free(series);
    }
    free(metrics->fixed);
}

td_series *td_series_after(td_metrics *metrics, const td_series *series) {
    if (!series) return metrics->fixed;
    return series == &metrics->fixed[td_op_count + ALL_ELSE] ? atomic_load(&metrics->pipelines) : series->next;
}

td_status td_metrics_adopt(td_metrics *metrics, td_pipeline_set *set, td_error *err) {
    for (td_stored *stored = set->items; stored < set->items + set->count; stored++) {
        td_series *series = atomic_load(&metrics->pipelines);
        while (series && strcmp(series->name, stored->name) != 0) series = series->next;
        if (!series) {
            series = calloc(1, sizeof *series);
            if (!series) return td_fail(err, TD_ERR_BUSY, NULL, "out of memory");
            label(series, "pipeline", stored->name);
            series->next = atomic_load(&metrics->pipelines);
            atomic_store(&metrics->pipelines, series);
        }
        stored->series = series;
    }
    return TD_OK;
}

static td_series *series_of(const td_exchange *exchange) {
    td_series *fixed = exchange->service->metrics.fixed;
    if (!exchange->route || strcmp(exchange->route->method, "POST") != 0) return &fixed[td_op_count + ALL_ELSE];
    if (exchange->stored) return exchange->stored->series;
    if (exchange->op >= 0) return &fixed[exchange->op];
    return &fixed[td_op_count + (exchange->has_steps ? INLINE_PIPELINES : ALL_ELSE)];
}

const char *td_metrics_name_of(const td_exchange *exchange) {
    return series_of(exchange)->name;
}

static void add(atomic_uint_least64_t *counter, uint64_t amount) {
    if (amount) atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static void observe(td_histogram *histogram, uint64_t ns) {
    size_t bucket = 0;
    while (bucket < TD_BUCKET_COUNT - 1 && ns > td_bucket_bounds_us[bucket] * 1000) bucket++;
    add(&histogram->buckets[bucket], 1);
    add(&histogram->sum_ns, ns);
}

void td_metrics_record(const td_exchange *exchange, const td_outcome *outcome) {
    td_series *series = series_of(exchange);
    size_t status = 0;
    while (status < TD_STATUS_COUNT - 1 && td_counted_statuses[status] != outcome->status) status++;
    observe(&series->durations[status], outcome->duration_ns);
    observe(&series->waits[status], outcome->waited_ns);
    add(&series->received, outcome->received);
    add(&series->sent, outcome->sent);
    if (exchange->reply.failure != TD_OK) add(&exchange->service->metrics.refusals[exchange->reply.failure], 1);
}
