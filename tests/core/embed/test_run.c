/* Loading, running and keeping in the caller's process. */
#include "core/embed/keep.h"
#include "core/job/csv_body.h"
#include "core/job/json_body.h"
#include "tests/support/testing.h"

#include <jansson.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 100000 };

static const char doubling[] =
    "{\"format\":1,\"row_wise\":true,\"inputs\":{\"x\":{\"dtype\":\"int32\",\"shape\":[-1]}},\"outputs\":[\"y\",\"x\"],"
    "\"steps\":[{\"op\":\"Add\",\"inputs\":[\"x\",\"x\"],\"outputs\":[\"y\"]}]}";

static int32_t counting[MANY];

static td_loaded *load_doubling(void) {
    td_loaded *loaded;
    td_error err;
    if (td_loaded_from_files(&(td_named_file){td_str("p.json"), td_str(doubling)}, 1, &loaded, &err) != TD_OK)
        fail_msg("%s", td_error_message(&err).text);
    return loaded;
}

static int set_up(void **state) {
    for (int32_t i = 0; i < MANY; i++) counting[i] = i;
    *state = load_doubling();
    return 0;
}

static int tear_down(void **state) {
    td_loaded_release(*state);
    return 0;
}

static td_status run_on(td_run *run, td_dtype dtype, void *data, int64_t count) {
    td_value *x = td_inputs_add(&run->job.inputs, td_str("x"));
    x->tensor = (td_tensor){.dtype = dtype, .rank = 1, .shape = {count}, .data = data};
    return td_run_explain(run, td_run_execute(run));
}

static const int32_t *output(const td_run *run, size_t position) {
    return run->result.outputs.items[position].tensor.data;
}

static td_kept *keep(td_run *run, const int32_t *data, size_t count) {
    td_kept *kept;
    assert_int_equal(td_run_keep(run, data, count * sizeof *data, &kept), TD_OK);
    return kept;
}

static bool are_multiples(const int32_t *data, int32_t count, int32_t factor) {
    for (int32_t i = 0; i < count; i++)
        if (data[i] != i * factor) return false;
    return true;
}

static bool doubles(const td_loaded *loaded) {
    td_run run;
    td_run_start(&run, loaded, NULL, NULL);
    bool right = run_on(&run, TD_INT32, counting, MANY) == TD_OK && are_multiples(output(&run, 0), MANY, 2);
    td_run_end(&run);
    return right;
}

static void a_file_loads_again_from_its_files(void **state) {
    (void)state;
    td_loaded *first, *second;
    td_error err;
    assert_int_equal(td_loaded_from_path("config/pipelines/din.json", &first, &err), TD_OK);
    const td_folder *files = &td_loaded_stored(first)->files;
    assert_int_equal(td_loaded_from_files(files->files, files->file_count, &second, &err), TD_OK);
    json_t *expected = json_loads(td_loaded_description(first).bytes, 0, NULL);
    td_loaded_release(first);

    json_t *found = json_loads(td_loaded_description(second).bytes, 0, NULL);
    assert_true(json_equal(expected, found));
    assert_string_equal(json_string_value(json_object_get(found, "name")), "din");
    assert_true(json_is_array(json_object_get(found, "warnings")));
    json_decref(expected);
    json_decref(found);
    td_loaded_release(second);
}

static void what_is_no_pipeline_is_named(void **state) {
    (void)state;
    const char *const paths[] = {"config/absent.json", "config/pipelines", "README.md", "/"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        td_loaded *loaded;
        td_error err;
        assert_int_not_equal(td_loaded_from_path(paths[i], &loaded, &err), TD_OK);
        assert_null(loaded);
        assert_non_null(strstr(td_error_message(&err).text, paths[i]));
    }
}

static void kept_parts_outlive_everything_and_share_nothing(void **state) {
    td_loaded *loaded = load_doubling();
    td_run run;
    td_run_start(&run, loaded, NULL, NULL);
    assert_int_equal(run_on(&run, TD_INT32, counting, MANY), TD_OK);
    const int32_t *y = output(&run, 0);
    td_kept *slice = keep(&run, y, MANY / 4), *whole = keep(&run, y, MANY), *again = keep(&run, y, MANY);
    td_kept *few = keep(&run, y, 3), *none = keep(&run, y, 0), *input = keep(&run, output(&run, 1), MANY);
    assert_ptr_equal(td_kept_data(whole), y);
    assert_ptr_not_equal(td_kept_data(slice), y);
    assert_ptr_not_equal(td_kept_data(again), y);
    assert_ptr_not_equal(td_kept_data(input), counting);
    assert_non_null(td_kept_data(none));
    td_memory *memory = run.arena.memory;
    td_run_end(&run);
    td_loaded_release(loaded);

    assert_true(doubles(*state)); /* over whatever went back to the cache */
    assert_true(are_multiples(td_kept_data(whole), MANY, 2));
    assert_true(are_multiples(td_kept_data(again), MANY, 2));
    assert_true(are_multiples(td_kept_data(slice), MANY / 4, 2));
    assert_true(are_multiples(td_kept_data(few), 3, 2));
    assert_true(are_multiples(td_kept_data(input), MANY, 1));
    assert_in_range(memory->in_use, 3 * sizeof counting, 4 * sizeof counting);
    td_kept *all[] = {slice, whole, again, few, none, input, NULL};
    for (size_t i = 0; i < sizeof all / sizeof(td_kept *); i++) td_kept_release(all[i]);
    assert_int_equal(memory->in_use, 0);
}

static void an_output_lasts_to_the_end_of_its_run_though_released(void **state) {
    td_run run;
    td_run_start(&run, *state, NULL, NULL);
    assert_int_equal(run_on(&run, TD_INT32, counting, MANY), TD_OK);
    td_kept_release(keep(&run, output(&run, 0), MANY));
    assert_non_null(td_arena_zeroed(&run.arena, 1, sizeof counting, &run.err));
    assert_true(are_multiples(output(&run, 0), MANY, 2));
    td_run_end(&run);
}

static bool count_and_stop(void *count) {
    ++*(int *)count;
    return true;
}

static void a_stop_check_is_asked_only_in_a_long_run(void **state) {
    int asked = 0;
    td_run run;
    td_run_start(&run, *state, count_and_stop, &asked);
    assert_int_equal(run_on(&run, TD_INT32, counting, 1), TD_OK);
    assert_int_equal(run.arena.work.stopper.asked_ns, 0); /* it never read the clock */
    td_run_end(&run);

    td_run_start(&run, *state, count_and_stop, &asked);
    run.arena.work.stopper.asked_ns = 1; /* as if it began long ago */
    assert_int_equal(run_on(&run, TD_INT32, counting, MANY), TD_ERR_TIMEOUT);
    assert_int_equal(asked, 1);
    td_run_end(&run);
}

static td_error refusal_of(const td_loaded *loaded, td_body_reader *read, const char *body) {
    td_run run;
    td_run_start(&run, loaded, NULL, NULL);
    td_status status = read(&run.job, td_str(body));
    if (status == TD_OK) status = td_run_execute(&run);
    assert_int_not_equal(td_run_explain(&run, status), TD_OK);
    td_run_end(&run);
    const char *const foreign[] = {"--", "curl", "/v1", "Content-Type"};
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        assert_null(strstr(td_error_message(&run.err).text, foreign[i]));
    return run.err;
}

static void errors_have_no_word_of_the_service(void **state) {
    assert_int_equal(refusal_of(NULL, td_read_json_body, "{\"op\":\"Qqqqqqqqqqq\"}").code, TD_ERR_NOT_FOUND);
    assert_int_equal(refusal_of(NULL, td_read_json_body, "{'op':1}").code, TD_ERR_MALFORMED);
    assert_int_equal(refusal_of(*state, td_read_csv_body, "a,b").code, TD_ERR_ARG);
    const char *absurd = "{\"op\":\"OneHot\",\"inputs\":[[1,2,3,4,5,6,7,8],1000000000000,[0,1]]}";
    assert_int_equal(refusal_of(NULL, td_read_json_body, absurd).code, TD_ERR_TOO_LARGE);
}

static void a_refusal_has_its_record(void **state) {
    const char *const bodies[] = {
        "[{\"x\":1},{\"x\":2},{\"x\":\"a\"},{\"x\":4}]",
        "[{\"x\":1},{\"x\":2},{},{\"x\":4},{\"x\":5}]",
        "[{\"x\":1},{\"x\":2},{},{}]",
        "{\"dataframe_split\":{\"columns\":[\"x\"],\"data\":[[1],[2],[1.5],[4]]}}",
        "{\"inputs\":{\"x\":[1,2,null,4]}}",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        assert_int_equal(refusal_of(*state, td_read_json_body, bodies[i]).record, 2);
    assert_int_equal(refusal_of(*state, td_read_csv_body, "x\n1\n2\na\n4\n").record, 2);
    assert_int_equal(refusal_of(*state, td_read_json_lines_body, "{\"x\":1}\n{\"x\":2}\n{\"y\":3}\n").record, 2);
    assert_int_equal(refusal_of(*state, td_read_json_body, "[{\"x\":1},{\"x\":2}").record, -1);

    td_run run;
    td_run_start(&run, *state, NULL, NULL);
    assert_int_equal(run_on(&run, TD_FLOAT64, (double[]){1, 2, 2.5, 4}, 4), TD_ERR_VALUE);
    assert_int_equal(run.err.record, 2);
    td_run_end(&run);
}

static void *double_often(void *loaded) {
    for (int i = 0; i < 50; i++)
        if (!doubles(loaded)) return NULL;
    return loaded;
}

static void threads_and_children_share_a_pipeline(void **state) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, double_often, *state), 0);
    for (int i = 0; i < 5; i++) {
        pid_t child = fork();
        if (child == 0) _exit(doubles(*state) ? 0 : 1);
        assert_true(doubles(*state));
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    void *right;
    pthread_join(thread, &right);
    assert_non_null(right);
}

static void blocks_in_use_push_stale_ones_out_of_the_cache(void **state) {
    (void)state;
    enum { SMALL = 100 << 10, LARGE = 400 << 10, STALE = 10 };
    td_memory memory;
    td_memory_init(&memory, SIZE_MAX / 2, 1 << 20);
    td_error err;
    td_arena arena = td_arena_make(&memory, SIZE_MAX);
    for (int i = 0; i < STALE; i++) assert_non_null(td_arena_alloc(&arena, 1, SMALL, &err));
    td_arena_release(&arena);
    for (int i = 0; i < 2; i++) assert_non_null(td_arena_alloc(&arena, 1, LARGE, &err));
    td_arena_release(&arena);
    size_t spare = memory.spare;
    assert_in_range(spare, 2 * LARGE, 1 << 20);
    for (int i = 0; i < 2; i++) assert_non_null(td_arena_alloc(&arena, 1, LARGE, &err));
    assert_int_equal(spare - memory.spare, arena.used); /* both came from the cache */
    td_arena_release(&arena);
    td_memory_trim(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_loads_again_from_its_files),
        cmocka_unit_test(what_is_no_pipeline_is_named),
        cmocka_unit_test(kept_parts_outlive_everything_and_share_nothing),
        cmocka_unit_test(an_output_lasts_to_the_end_of_its_run_though_released),
        cmocka_unit_test(a_stop_check_is_asked_only_in_a_long_run),
        cmocka_unit_test(errors_have_no_word_of_the_service),
        cmocka_unit_test(a_refusal_has_its_record),
        cmocka_unit_test(threads_and_children_share_a_pipeline),
        cmocka_unit_test(blocks_in_use_push_stale_ones_out_of_the_cache),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
