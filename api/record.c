#include "api/record.h"

static td_series *series_of(const td_exchange *exchange) {
    const td_metrics *metrics = &exchange->service->metrics;
    if (!exchange->route || strcmp(exchange->route->method, "POST") != 0) return metrics->all_else;
    if (exchange->stored) return exchange->catalog->series[exchange->stored - exchange->catalog->set.items];
    if (exchange->op >= 0) return &metrics->operators[exchange->op];
    return exchange->has_steps ? metrics->inline_pipelines : metrics->all_else;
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
    if (!(series->statuses >> status & 1)) series->statuses |= 1U << status;
    observe(&series->durations[status], outcome->duration_ns);
    observe(&series->waits[status], outcome->waited_ns);
    add(&series->received, outcome->received);
    add(&series->sent, outcome->sent);
    if (exchange->reply.failure != TD_OK) add(&exchange->service->metrics.refusals[exchange->reply.failure], 1);
}
