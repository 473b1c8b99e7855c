#include "core/load/load.h"

#include "core/base/names.h"
#include "core/job/execute.h"
#include "core/job/json_body.h"
#include "core/load/compare.h"

#include <inttypes.h>
#include <math.h>

enum { CHECK_MEMORY = 256 << 20, SECONDS_FOR_ALL_CHECKS = 10 };
enum { REQUEST, OUTPUTS, RTOL, ATOL };

typedef struct {
    unsigned seen;
    td_string request;
    td_buffer expected; /* of td_value */
    td_tolerance tolerance;
} check;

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

static td_status run_check(const td_stored *stored, td_json *json, const td_place *place) {
    check c = {0};
    TD_TRY(read_check(json, place, &c));
    td_result result = {0};
    TD_TRY(answer(stored, c.request, &result, json->arena, json->err));
    td_index names;
    TD_TRY(td_values_index(result.outputs, &names, json->arena, json->err));
    td_values expected = td_values_in(&c.expected);
    for (td_value *value = expected.items; value < expected.items + expected.count; value++) {
        int64_t position = td_index_find(&names, value->name);
        if (position < 0) return fail_unknown_output(result.outputs, value, json->err);
        TD_TRY(td_compare_output(&result.outputs.items[position].tensor, value, c.tolerance, json->arena, json->err));
    }
    return TD_OK;
}

/* Each check starts with an empty arena, but goes on with the work of those before it. */
static td_status visit_check(td_json *json, const td_place *place, void *stored) {
    td_arena *arena = json->arena;
    td_status status = run_check(stored, json, place);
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

static td_status run_checks(const td_stored *stored, td_error *err) {
    static const td_place checks_place = {.key = {"checks", 6}};
    td_memory memory;
    td_memory_init(&memory, SIZE_MAX / 2, 0);
    memory.names.request_memory = "a check's memory";
    td_arena arena = td_arena_make(&memory, CHECK_MEMORY);
    td_work_allow(&arena.work, SECONDS_FOR_ALL_CHECKS * UINT64_C(1000000000));
    td_json json = td_json_open(stored->checks, &arena, err);
    td_status status = td_json_array(&json, &checks_place, visit_check, (void *)stored);
    td_arena_release(&arena);
    return status;
}

td_status td_load_pipeline(td_stored *stored, const td_folder *folder, const char *file_name, td_arena *arena,
                           td_error *err) {
    TD_TRY(td_stored_compile(stored, folder, file_name, arena, err));
    return stored->checks.bytes ? run_checks(stored, err) : TD_OK;
}
