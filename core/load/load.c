#include "core/load/load.h"

#include "core/base/names.h"
#include "core/job/execute.h"
#include "core/job/json_body.h"
#include "core/load/compare.h"
#include "core/load/nudging.h"
#include "core/load/unsettled.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { CHECK_MEMORY = 256 << 20, SECONDS_FOR_ALL_CHECKS = 10 };
enum { REQUEST, OUTPUTS, RTOL, ATOL };

typedef struct {
    int64_t number;
    unsigned seen;
    td_string request;
    td_buffer expected; /* of td_value */
    td_tolerance tolerance;
    td_result *nudged_results; /* NULL until an output differs */
    size_t nudged_count;
} check;

/* What the checks of a file share. */
typedef struct {
    const td_stored *stored;
    td_unsettled unsettled;
    td_nudged nudged; /* compiled when a check first needs it */
    td_arena nudged_arena;
    int64_t check_on_edge; /* the first that passes only with a value on the other side of an edge, or -1 */
} checker;

static td_status read_tolerance(td_json *json, const td_place *place, double *tolerance) {
    if (td_json_peek(json) != '-' && !td_is_digit(td_json_peek(json)))
        return td_json_fail_type(json, place, "a number");
    td_value value = {0};
    TD_TRY(td_json_read_value(json, place, &value));
    TD_TRY(td_value_declare(&value, TD_FLOAT64, json->arena, json->err));
    *tolerance = td_float_at(&value.tensor, 0);
    if (*tolerance >= 0 && isfinite(*tolerance)) return TD_OK;
    return td_fail(json->err, TD_ERR_ARG, place, "%s must be finite, and 0 or more", td_place_text(place).text);
}

static td_status visit_check_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"request", "outputs", "rtol", "atol", NULL};
    static const td_place outputs_place = {.key = {"outputs", 7}};
    check *c = context;
    int key;
    TD_TRY(td_json_key(place, keys, &c->seen, &key, json->err));
    if (key == REQUEST) return td_json_skip(json, &c->request);
    if (key == OUTPUTS) return td_json_object(json, &outputs_place, td_json_append_value, &c->expected);
    c->tolerance.given = true;
    return read_tolerance(json, place, key == RTOL ? &c->tolerance.relative : &c->tolerance.absolute);
}

static td_status read_check(td_json *json, const td_place *place, check *c) {
    TD_TRY(td_json_object(json, place, visit_check_member, c));
    if (!c->request.bytes) return td_fail(json->err, TD_ERR_ARG, place, "it needs \"request\": a request's body");
    if (!c->expected.size)
        return td_fail(json->err, TD_ERR_ARG, place, "it needs \"outputs\": at least one tensor, by its name");
    td_index distinct;
    return td_values_index(td_values_in(&c->expected), &distinct, json->arena, json->err);
}

static td_status answer(const td_stored *stored, td_string request, td_result *result, td_arena *arena, td_error *err) {
    td_job job = td_job_start(stored, arena, err);
    if (td_read_json_body(&job, request) == TD_OK && td_job_execute(&job, result) == TD_OK) return TD_OK;
    return td_error_within(err, "its request fails");
}

static td_status fail_unknown_output(td_values outputs, const td_value *expected, td_error *err) {
    td_hint hint = {.typed = expected->name};
    for (size_t i = 0; i < outputs.count; i++) td_hint_offer(&hint, outputs.items[i].name);
    return td_fail(err, TD_ERR_ARG, &expected->place, "the pipeline has no output %s%s", td_quote(expected->name).text,
                   td_hint_text(&hint).text);
}

/* A nudged request that is refused, as for a value that has left its domain, shows nothing. */
static td_status answer_nudged(checker *file, check *c, td_arena *arena, td_error *err) {
    td_nudged *nudged = &file->nudged;
    if (!nudged->stored.name) TD_TRY(td_nudged_compile(nudged, file->stored, &file->nudged_arena, err));
    TD_NEW(td_result, results, TD_NUDGE_COUNT, arena, err);
    c->nudged_results = results;
    for (nudged->nudge = 0; nudged->nudge < TD_NUDGE_COUNT; nudged->nudge++) {
        td_result result = {0};
        td_status status = answer(&nudged->stored, c->request, &result, arena, err);
        if (status == TD_DEFERRED) return status;
        if (status == TD_OK) results[c->nudged_count++] = result;
    }
    return TD_OK;
}

static bool is_difference(td_status status) {
    return status == TD_ERR_VALUE || status == TD_ERR_SHAPE;
}

static td_status check_output(checker *file, check *c, const td_result *result, size_t position, td_value *expected,
                              td_json *json) {
    const td_pipeline *pipeline = &file->stored->pipeline;
    const td_tensor *output = &result->outputs.items[position].tensor;
    td_tensor others[TD_NUDGE_COUNT];
    td_alternatives alternatives = {others, 0};
    td_status status = td_compare_output(output, &alternatives, expected, c->tolerance, json->arena, json->err);
    if (!is_difference(status) || expected->bare || !td_has_approximate_step(pipeline)) return status;
    const td_value *source = &pipeline->outputs.items[position];
    if (file->unsettled.is_past_edge && td_is_type(&source->tensor) && file->unsettled.is_past_edge[source->slot])
        return TD_OK; /* the file is warned of */

    if (!c->nudged_results) TD_TRY(answer_nudged(file, c, json->arena, json->err));
    for (size_t i = 0; i < c->nudged_count; i++)
        others[alternatives.count++] = c->nudged_results[i].outputs.items[position].tensor;
    TD_TRY(td_compare_output(output, &alternatives, expected, c->tolerance, json->arena, json->err));
    if (alternatives.crossed_edge && file->check_on_edge < 0) file->check_on_edge = c->number;
    return TD_OK;
}

/* As by a Lookup that no longer finds a logarithm among its keys. */
static bool is_refused_past_edge(const checker *file, int64_t step) {
    const bool *is_past_edge = file->unsettled.is_past_edge;
    return is_past_edge && step >= 0 && is_past_edge[file->stored->pipeline.steps[step].first_slot];
}

static td_status run_check(checker *file, td_json *json, const td_place *place) {
    check c = {.number = place->index};
    TD_TRY(read_check(json, place, &c));
    td_result result = {0};
    td_status status = answer(file->stored, c.request, &result, json->arena, json->err);
    if (status != TD_OK) return status == TD_ERR_VALUE && is_refused_past_edge(file, json->err->step) ? TD_OK : status;
    td_index names;
    TD_TRY(td_values_index(result.outputs, &names, json->arena, json->err));
    td_values expected = td_values_in(&c.expected);
    for (td_value *value = expected.items; value < expected.items + expected.count; value++) {
        int64_t position = td_index_find(&names, value->name);
        if (position < 0) return fail_unknown_output(result.outputs, value, json->err);
        TD_TRY(check_output(file, &c, &result, (size_t)position, value, json));
    }
    return TD_OK;
}

/* Each check starts with an empty arena, but goes on with the work of those before it. */
static td_status visit_check(td_json *json, const td_place *place, void *file) {
    td_arena *arena = json->arena;
    td_status status = run_check(file, json, place);
    td_work work = arena->work;
    td_arena_release(arena);
    *arena = td_arena_make(arena->memory, CHECK_MEMORY);
    arena->work = work;
    if (status == TD_OK) return TD_OK;
    if (status == TD_DEFERRED)
        td_error_set(json->err, TD_ERR_TOO_LARGE, place,
                     "a file's checks may take about %d seconds of work together; use fewer rows",
                     SECONDS_FOR_ALL_CHECKS);
    return td_error_within(json->err, "check %" PRId64, place->index);
}

static td_status run_checks(checker *file, size_t memory_of_file, td_error *err) {
    static const td_place checks_place = {.key = {"checks", 6}};
    td_memory memory;
    td_memory_init(&memory, SIZE_MAX / 2, 0);
    memory.names.request_memory = "a check's memory";
    td_arena arena = td_arena_make(&memory, CHECK_MEMORY);
    td_work_allow(&arena.work, SECONDS_FOR_ALL_CHECKS * UINT64_C(1000000000));
    file->nudged_arena = td_arena_make(&memory, memory_of_file);
    td_json json = td_json_open(file->stored->checks, &arena, err);
    td_status status = td_json_array(&json, &checks_place, visit_check, file);
    td_arena_release(&file->nudged_arena);
    td_arena_release(&arena);
    return status;
}

static td_status warn_of_edges(td_stored *stored, const checker *file, td_arena *arena, td_error *err) {
    const td_step *steps = stored->pipeline.steps;
    const td_unsettled *unsettled = &file->unsettled;
    char text[320];
    if (unsettled->is_past_edge)
        (void)snprintf(
            text, sizeof text,
            "step %zu (%s) may have an edge on the very value of step %zu (%s), whose last bits have changed "
            "since this file was exported, so a record can fall on the other side; export it again",
            unsettled->edge, steps[unsettled->edge].call.op->name, unsettled->function,
            steps[unsettled->function].call.op->name);
    else if (file->check_on_edge >= 0)
        (void)snprintf(text, sizeof text,
                       "check %" PRId64
                       " gets its answer only with other last bits in an approximate step, whose value "
                       "lies on an edge; move the edge off that value, or compare the step's input",
                       file->check_on_edge);
    else
        return TD_OK;
    return td_warnings_add(&stored->warnings, text, arena, err);
}

td_status td_load_pipeline(td_stored *stored, const td_folder *folder, const char *file_name, td_arena *arena,
                           td_error *err) {
    TD_TRY(td_stored_compile(stored, folder, file_name, arena, err));
    checker file = {.stored = stored, .check_on_edge = -1};
    TD_TRY(td_unsettled_find(&file.unsettled, stored, arena, err));
    if (stored->checks.bytes) TD_TRY(run_checks(&file, arena->limit, err));
    return warn_of_edges(stored, &file, arena, err);
}
