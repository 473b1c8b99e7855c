/* Prometheus's text format. No label needs escaping: operator, pipeline and value names have no special characters. */
#include "api/handlers/handlers.h"
#include "api/http/problem.h"

#include "api/service.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_LINE = 512 };

TD_PRINTF(2) static void line(td_output *out, const char *format, ...) {
    if (!td_output_room(out, LONGEST_LINE)) return;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(out->at, LONGEST_LINE, format, values);
    va_end(values);
    out->at += strlen(out->at);
    *out->at++ = '\n';
}

static void family(td_output *out, const char *name, const char *type, const char *help) {
    line(out, "# HELP tensord_%s %s\n# TYPE tensord_%s %s", name, help, name, type);
}

static void gauge(td_output *out, const char *name, const char *help, size_t value) {
    family(out, name, "gauge", help);
    line(out, "tensord_%s %zu", name, value);
}

static td_phrase labels_of(const td_series *series, size_t status) {
    return td_phrase_of("kind=\"%s\",name=\"%s\",status=\"%u\"", series->kind, series->name,
                        td_counted_statuses[status]);
}

static uint64_t count_of(const td_histogram *histogram) {
    uint64_t count = 0;
    for (size_t i = 0; i < TD_BUCKET_COUNT; i++) count += histogram->buckets[i];
    return count;
}

static void write_histogram(td_output *out, const char *name, const char *labels, const td_histogram *histogram) {
    uint64_t count = 0;
    for (size_t i = 0; i < TD_BUCKET_COUNT; i++) {
        td_phrase bound =
            i + 1 < TD_BUCKET_COUNT ? td_phrase_of("%g", (double)td_bucket_bounds_us[i] / 1e6) : td_phrase_of("+Inf");
        count += histogram->buckets[i];
        line(out, "tensord_%s_bucket{%s,le=\"%s\"} %" PRIu64, name, labels, bound.text, count);
    }
    line(out, "tensord_%s_sum{%s} %.9f", name, labels, (double)histogram->sum_ns / 1e9);
    line(out, "tensord_%s_count{%s} %" PRIu64, name, labels, count);
}

static void write_by_status(td_output *out, td_metrics *metrics) {
    enum { REQUESTS, DURATIONS, WAITS };
    static const char *const families[][3] = {
        {"requests_total", "counter", "Requests that have ended."},
        {"request_duration_seconds", "histogram", "From a request's first byte to its reply's last."},
        {"queue_wait_seconds", "histogram", "Time spent waiting for a worker."}};
    for (int which = REQUESTS; which <= WAITS; which++) {
        const char *name = families[which][0];
        family(out, name, families[which][1], families[which][2]);
        for (const td_series *series = NULL; (series = td_series_after(metrics, series));)
            for (size_t status = 0; status < TD_STATUS_COUNT; status++) {
                const td_histogram *histogram = which == WAITS ? &series->waits[status] : &series->durations[status];
                uint64_t count = count_of(histogram);
                if (count && which == REQUESTS)
                    line(out, "tensord_%s{%s} %" PRIu64, name, labels_of(series, status).text, count);
                else if (count)
                    write_histogram(out, name, labels_of(series, status).text, histogram);
            }
    }
}

static void write_bytes(td_output *out, td_metrics *metrics, bool sent) {
    const char *name = sent ? "reply_bytes_total" : "request_bytes_total";
    family(out, name, "counter", sent ? "Bytes of reply bodies." : "Bytes of request bodies, as they arrived.");
    for (const td_series *series = NULL; (series = td_series_after(metrics, series));) {
        uint64_t bytes = sent ? series->sent : series->received;
        if (bytes) line(out, "tensord_%s{kind=\"%s\",name=\"%s\"} %" PRIu64, name, series->kind, series->name, bytes);
    }
}

static void write_refusals(td_output *out, const td_metrics *metrics) {
    family(out, "refusals_total", "counter", "Error replies, by code.");
    for (td_status code = TD_OK + 1; (int)code < TD_FAILURE_COUNT; code++) {
        if (!td_problems[code].code) continue;
        if (code == TD_ERR_UPLOAD_TIMEOUT) continue; /* shares its code with the other timeout */
        uint64_t count =
            metrics->refusals[code] + (code == TD_ERR_TIMEOUT ? metrics->refusals[TD_ERR_UPLOAD_TIMEOUT] : 0);
        line(out, "tensord_refusals_total{code=\"%s\"} %" PRIu64, td_problems[code].code, count);
    }
}

static void write_pipelines(td_output *out, const td_pipeline_set *set) {
    size_t count = set->count;
    family(out, "pipeline_info", "gauge", "The version of each stored pipeline.");
    for (size_t i = 0; i < count; i++)
        line(out, "tensord_pipeline_info{pipeline=\"%s\",version=\"%s\"} 1", set->items[i].name, set->items[i].version);
    family(out, "out_of_vocabulary_total", "counter", "Keys that a stored step did not find, since it was loaded.");
    for (size_t i = 0; i < count; i++) {
        const td_stored *stored = &set->items[i];
        for (size_t step = 0; step < stored->pipeline.step_count; step++)
            if (td_op_has_index(stored->pipeline.steps[step].call.op))
                line(out, "tensord_out_of_vocabulary_total{pipeline=\"%s\",step=\"%zu\"} %" PRIu64, stored->name, step,
                     (uint64_t)stored->misses[step]);
    }
    gauge(out, "pipeline_memory_bytes", "Memory of the stored pipelines.", set->arena.used);
}

td_status td_handle_metrics(td_exchange *exchange, td_error *err) {
    td_service *service = exchange->service;
    td_metrics *metrics = &service->metrics;
    td_gauges gauges = metrics->read_gauges ? metrics->read_gauges(metrics->gauge_context) : (td_gauges){0};
    size_t in_use = atomic_load(&service->memory.in_use); /* before this reply takes any */
    td_output out = td_exchange_output(exchange, err);
    write_by_status(&out, metrics);
    write_bytes(&out, metrics, false);
    write_bytes(&out, metrics, true);
    write_refusals(&out, metrics);
    write_pipelines(&out, td_exchange_pipelines(exchange));
    family(&out, "reloads_total", "counter", "Reloads of the pipelines and tokens.");
    line(&out, "tensord_reloads_total{result=\"failure\"} %" PRIu64, (uint64_t)metrics->reloads[false]);
    line(&out, "tensord_reloads_total{result=\"success\"} %" PRIu64, (uint64_t)metrics->reloads[true]);
    gauge(&out, "memory_in_use_bytes", "Memory that requests hold.", in_use);
    gauge(&out, "memory_limit_bytes", "The value of --max-memory.", service->memory.limit);
    gauge(&out, "connections", "Open connections.", gauges.connections);
    gauge(&out, "queued_requests", "Requests that wait for a worker.", gauges.queued);
    gauge(&out, "draining", "1 once the server has been told to stop.", atomic_load(&service->draining));
    return td_reply_output(&exchange->reply, "text/plain; version=0.0.4; charset=utf-8", &out);
}
