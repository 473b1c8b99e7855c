/* Prometheus's text format. No label needs escaping: operator, pipeline and value names have no special characters.
 * The text is made a piece at a time, as it is sent. So however long it is, it needs no worker and little memory, and
 * holds its loop only for a piece. */
#include "api/handlers/handlers.h"
#include "api/http/problem.h"
#include "api/service/service.h"
#include "core/ops/registry.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    LONGEST_LINE = 352,
    LONGEST_ENTRY = 64 * LONGEST_LINE, /* what one call of a section's `write` may add */
    PIECE = 48 << 10,
};

typedef struct {
    td_service *service;
    td_catalog *catalog;
    size_t memory_in_use; /* before this reply took any */
    /* The next entry: an item is a series or a pipeline, and a detail a status, a counter or an input. */
    size_t section, item, detail;
    size_t size;
    char text[PIECE];
} scrape;

TD_PRINTF(2) static void line(scrape *s, const char *format, ...) {
    assert(PIECE - s->size >= LONGEST_LINE);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(s->text + s->size, LONGEST_LINE, format, values);
    va_end(values);
    s->size += strlen(s->text + s->size);
    s->text[s->size++] = '\n';
}

static void family(scrape *s, const char *name, const char *type, const char *help) {
    line(s, "# HELP tensord_%s %s", name, help);
    line(s, "# TYPE tensord_%s %s", name, type);
}

static void gauge(scrape *s, const char *name, const char *help, size_t value) {
    family(s, name, "gauge", help);
    line(s, "tensord_%s %zu", name, value);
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

static void write_histogram(scrape *s, const char *name, const char *labels, const td_histogram *histogram) {
    uint64_t count = 0;
    for (size_t i = 0; i < TD_BUCKET_COUNT; i++) {
        td_phrase bound =
            i + 1 < TD_BUCKET_COUNT ? td_phrase_of("%g", (double)td_bucket_bounds_us[i] / 1e6) : td_phrase_of("+Inf");
        count += histogram->buckets[i];
        line(s, "tensord_%s_bucket{%s,le=\"%s\"} %" PRIu64, name, labels, bound.text, count);
    }
    line(s, "tensord_%s_sum{%s} %.9f", name, labels, (double)histogram->sum_ns / 1e9);
    line(s, "tensord_%s_count{%s} %" PRIu64, name, labels, count);
}

static void write_refusals(scrape *s, const td_metrics *metrics) {
    family(s, "refusals_total", "counter", "Error replies, by code.");
    for (td_status code = TD_OK + 1; (int)code < TD_FAILURE_COUNT; code++) {
        if (!td_problem_of(code).code) continue;
        if (code == TD_ERR_UPLOAD_TIMEOUT) continue; /* shares its code with the other timeout */
        uint64_t count =
            metrics->refusals[code] + (code == TD_ERR_TIMEOUT ? metrics->refusals[TD_ERR_UPLOAD_TIMEOUT] : 0);
        line(s, "tensord_refusals_total{code=\"%s\"} %" PRIu64, td_problem_of(code).code, count);
    }
}

static void write_totals(scrape *s) {
    td_service *service = s->service;
    td_metrics *metrics = &service->metrics;
    td_gauges gauges = metrics->read_gauges ? metrics->read_gauges(metrics->gauge_context) : (td_gauges){0};
    write_refusals(s, metrics);
    gauge(s, "pipeline_memory_bytes", "Memory of the stored pipelines.", td_catalog_bytes(s->catalog));
    family(s, "reloads_total", "counter", "Reloads of the pipelines and tokens.");
    line(s, "tensord_reloads_total{result=\"failure\"} %" PRIu64, (uint64_t)metrics->reloads[false]);
    line(s, "tensord_reloads_total{result=\"success\"} %" PRIu64, (uint64_t)metrics->reloads[true]);
    family(s, "log_lines_dropped_total", "counter", "Log lines that standard error did not take.");
    line(s, "tensord_log_lines_dropped_total %" PRIu64, gauges.dropped_log_lines);
    gauge(s, "memory_in_use_bytes", "Memory that requests hold.", s->memory_in_use);
    gauge(s, "memory_limit_bytes", "The value of --max-memory.", service->memory.limit);
    gauge(s, "connections", "Open connections.", gauges.connections);
    gauge(s, "queued_requests", "Requests that wait for a worker.", gauges.queued);
    gauge(s, "draining", "1 once the server has been told to stop.", atomic_load(&service->draining));
}

/* The operators', the two that follow them, and then the pipelines'. */
static size_t series_count(const scrape *s) {
    return td_op_count + 2 + s->catalog->set.count;
}

static const td_series *series_at(const scrape *s) {
    size_t fixed = td_op_count + 2;
    return s->item < fixed ? &s->service->metrics.operators[s->item] : s->catalog->series[s->item - fixed];
}

/* Writes the entry that the scrape is at, if there is one, and says whether its item has more details. */
typedef bool entry_writer(scrape *s, const char *name);

static bool has_later_status(const scrape *s) {
    return series_at(s)->statuses >> (s->detail + 1);
}

static bool write_requests(scrape *s, const char *name) {
    uint64_t count = count_of(&series_at(s)->durations[s->detail]);
    if (count) line(s, "tensord_%s{%s} %" PRIu64, name, labels_of(series_at(s), s->detail).text, count);
    return has_later_status(s);
}

static bool write_times(scrape *s, const char *name, const td_histogram *by_status) {
    if (count_of(&by_status[s->detail]))
        write_histogram(s, name, labels_of(series_at(s), s->detail).text, &by_status[s->detail]);
    return has_later_status(s);
}

static bool write_durations(scrape *s, const char *name) {
    return write_times(s, name, series_at(s)->durations);
}

static bool write_waits(scrape *s, const char *name) {
    return write_times(s, name, series_at(s)->waits);
}

static bool write_bytes(scrape *s, const char *name, uint64_t bytes) {
    const td_series *series = series_at(s);
    if (bytes) line(s, "tensord_%s{kind=\"%s\",name=\"%s\"} %" PRIu64, name, series->kind, series->name, bytes);
    return false;
}

static bool write_received(scrape *s, const char *name) {
    return write_bytes(s, name, series_at(s)->received);
}

static bool write_sent(scrape *s, const char *name) {
    return write_bytes(s, name, series_at(s)->sent);
}

static bool write_version(scrape *s, const char *name) {
    const td_stored *stored = &s->catalog->set.items[s->item];
    line(s, "tensord_%s{pipeline=\"%s\",version=\"%s\"} 1", name, stored->name, stored->version);
    return false;
}

static bool write_records(scrape *s, const char *name) {
    const td_stored *stored = &s->catalog->set.items[s->item];
    line(s, "tensord_%s{pipeline=\"%s\"} %" PRIu64, name, stored->name, (uint64_t)*stored->records);
    return false;
}

/* With a comma before it. A name too long for a line is cut, and kept apart from others by the input's position. */
static td_phrase input_label(const td_stored *stored, size_t position) {
    enum { LONGEST = 100 };
    td_string name = stored->inputs[position].name;
    if (name.size <= LONGEST) return td_phrase_of(",input=\"%s\"", name.bytes);
    return td_phrase_of(",input=\"%.*s...%zu\"", LONGEST, name.bytes, position);
}

static bool write_misses(scrape *s, const char *name) {
    const td_stored *stored = &s->catalog->set.items[s->item];
    const td_miss_counters *counters = &stored->pipeline.miss_counters;
    if (s->detail >= counters->count) return false;
    td_miss_counter counter = counters->items[s->detail];
    td_phrase input = counter.input < 0 ? (td_phrase){0} : input_label(stored, (size_t)counter.input);
    line(s, "tensord_%s{pipeline=\"%s\",step=\"%zu\"%s} %" PRIu64, name, stored->name, counter.step, input.text,
         (uint64_t)stored->misses[s->detail]);
    return true;
}

static void write_input_count(scrape *s, const char *name, const td_stored *stored, uint64_t count) {
    line(s, "tensord_%s{pipeline=\"%s\"%s} %" PRIu64, name, stored->name, input_label(stored, s->detail).text, count);
}

static bool write_out_of_range(scrape *s, const char *name) {
    const td_stored *stored = &s->catalog->set.items[s->item];
    if (s->detail >= stored->input_count) return false;
    if (stored->inputs[s->detail].range.bounds) write_input_count(s, name, stored, stored->out_of_range[s->detail]);
    return true;
}

static bool write_defaults(scrape *s, const char *name) {
    const td_stored *stored = &s->catalog->set.items[s->item];
    if (s->detail >= stored->input_count) return false;
    const td_declaration *input = &stored->inputs[s->detail];
    if (input->fallback.given || input->item_fallback.given)
        write_input_count(s, name, stored, stored->defaults_used[s->detail]);
    return true;
}

/* The families that grow with the pipelines. */
static const struct section {
    const char *name, *type, *help;
    entry_writer *write;
    bool by_pipeline; /* and not by series */
} sections[] = {
    {"requests_total", "counter", "Requests that have ended.", write_requests},
    {"request_duration_seconds", "histogram", "From a request's first byte to its reply's last.", write_durations},
    {"queue_wait_seconds", "histogram", "Time spent waiting for a worker.", write_waits},
    {"request_bytes_total", "counter", "Bytes of request bodies, as they arrived.", write_received},
    {"reply_bytes_total", "counter", "Bytes of reply bodies.", write_sent},
    {"pipeline_info", "gauge", "The version of each stored pipeline.", write_version, true},
    {"records_total", "counter", "Records that a stored pipeline has served, since it was loaded.", write_records,
     true},
    {"out_of_range_total", "counter", "Values outside an input's range, since it was loaded.", write_out_of_range,
     true},
    {"out_of_vocabulary_total", "counter", "Keys that a stored step did not find, since it was loaded.", write_misses,
     true},
    {"defaults_total", "counter", "Missing values that took an input's default, since it was loaded.", write_defaults,
     true},
};

static bool has_ended(const scrape *s) {
    return s->section == sizeof sections / sizeof *sections;
}

static void fill(scrape *s) {
    while (!has_ended(s) && PIECE - s->size >= LONGEST_ENTRY) {
        const struct section *section = &sections[s->section];
        if (!s->item && !s->detail) family(s, section->name, section->type, section->help);
        if (s->item == (section->by_pipeline ? s->catalog->set.count : series_count(s))) {
            s->section++;
            s->item = 0;
        } else if (section->write(s, section->name)) {
            s->detail++;
        } else {
            s->item++;
            s->detail = 0;
        }
    }
}

static td_string next_piece(void *source) {
    scrape *s = source;
    s->size = 0;
    fill(s);
    return (td_string){s->text, s->size};
}

static void release_catalog(void *catalog) {
    td_catalog_release(catalog);
}

td_status td_handle_metrics(td_exchange *exchange, td_error *err) {
    size_t in_use = atomic_load(&exchange->service->memory.in_use);
    TD_NEW(scrape, s, 1, &exchange->arena, err);
    s->service = exchange->service;
    s->memory_in_use = in_use;
    s->catalog = td_service_hold_catalog(s->service);
    TD_TRY(td_arena_adopt(&exchange->arena, s->catalog, release_catalog, 0, err));
    write_totals(s);
    fill(s);
    td_reply_constant(&exchange->reply, 200, "text/plain; version=0.0.4; charset=utf-8", (td_string){s->text, s->size});
    if (!has_ended(s)) {
        exchange->reply.next_piece = next_piece;
        exchange->reply.source = s;
    }
    return TD_OK;
}
