#include "tests/support/engine.h"

#include "core/job/json_body.h"
#include "tests/support/testing.h"

#include <stdlib.h>

int start_engine(void **state) {
    test_engine *engine = *state = calloc(1, sizeof *engine);
    if (!engine) return 1;
    td_memory_init(&engine->memory, 256 << 20, 0);
    engine->arena = td_arena_make(&engine->memory, SIZE_MAX);
    return 0;
}

int stop_engine(void **state) {
    test_engine *engine = *state;
    td_arena_release(&engine->arena);
    free(engine);
    return 0;
}

td_string json_text(test_engine *engine, const char *text) {
    size_t size = strlen(text);
    char *copy = td_arena_alloc(&engine->arena, size, 1, &engine->err);
    for (size_t i = 0; i < size; i++) copy[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    return (td_string){copy, size};
}

const td_stored *load_pipeline(test_engine *engine, const char *text) {
    td_stored *stored = td_arena_alloc(&engine->arena, 1, sizeof *stored, &engine->err);
    td_named_file file = {td_str("p.json"), json_text(engine, text)};
    td_folder folder = {.files = &file, .file_count = 1};
    if (td_stored_compile(stored, &folder, "p.json", &engine->arena, &engine->err) != TD_OK)
        fail_msg("%s", td_error_message(&engine->err).text);
    return stored;
}

void assert_result(test_engine *engine, const td_stored *stored, const char *body, const char *expected) {
    td_job job = td_job_start(stored, &engine->arena, &engine->err);
    td_output out = {.arena = &engine->arena, .err = &engine->err};
    td_result result;
    if (td_read_json_body(&job, json_text(engine, body)) != TD_OK || td_job_execute(&job, &result) != TD_OK ||
        td_write_json_result(&out, &result, TD_LAYOUT_NESTED) != TD_OK || td_output_finish(&out) != TD_OK) {
        fail_msg("%s", td_error_message(&engine->err).text);
        return;
    }
    assert_int_equal(out.segments.size, sizeof(td_string)); /* a small result is in one piece */
    td_string got = td_trim(*(const td_string *)out.segments.bytes);
    if (!td_string_equal(got, json_text(engine, expected))) fail_msg("got %.*s", (int)got.size, got.bytes);
}
