/* Loading and running a pipeline with nothing but the engine. */
#include "tests/support/engine.h"
#include "tests/support/testing.h"

#include <stdlib.h>

static const char needs_a_file[] = "{'format':1,'constants':{'words':{'file':'a/words.txt'}},'outputs':['words']}";

static void a_pipeline_in_memory_runs(void **state) {
    const td_stored *stored = load_pipeline(*state, "{'format':1,'inputs':{'x':{'dtype':'int8'}},'outputs':['y'],"
                                                    "'steps':[{'op':'Add','inputs':['x','x'],'outputs':['y']}]}");
    assert_string_equal(stored->name, "p");
    assert_result(*state, stored, "{'records':[{'x':1},{'x':4}]}",
                  "{'outputs':{'y':{'dtype':'int8','shape':[2],'data':[2,8]}}}");
}

static void its_files_load_again_with_the_same_version(void **state) {
    test_engine *engine = *state;
    char *path = realpath("config/pipelines", NULL);
    td_stored from_disk, from_memory;
    assert_int_equal(
        td_stored_compile(&from_disk, &(td_folder){.path = path}, "din.json", &engine->arena, &engine->err), TD_OK);
    free(path);
    assert_int_equal(from_disk.files.file_count, 2);
    assert_int_equal(td_stored_compile(&from_memory, &from_disk.files, "din.json", &engine->arena, &engine->err),
                     TD_OK);
    assert_string_equal(from_memory.version, from_disk.version);
    assert_int_equal(from_memory.pipeline.step_count, from_disk.pipeline.step_count);
}

static void a_file_that_was_not_given_is_named(void **state) {
    test_engine *engine = *state;
    td_named_file file = {td_str("p.json"), json_text(engine, needs_a_file)};
    td_stored stored;
    assert_int_equal(td_stored_compile(&stored, &(td_folder){.files = &file, .file_count = 1}, "p.json", &engine->arena,
                                       &engine->err),
                     TD_ERR_NOT_FOUND);
    assert_non_null(strstr(td_error_message(&engine->err).text, "a/words.txt"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipeline_in_memory_runs),
        cmocka_unit_test(its_files_load_again_with_the_same_version),
        cmocka_unit_test(a_file_that_was_not_given_is_named),
    };
    return cmocka_run_group_tests(tests, start_engine, stop_engine);
}
