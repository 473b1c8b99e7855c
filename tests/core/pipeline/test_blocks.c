/* A row-wise pipeline with its blocks of rows switched on, against the same with them off. */
#include "core/ops/registry.h"
#include "core/pipeline/blocks.h"
#include "core/tensor/flagged_rows.h"
#include "tests/core/tensor/arena_fixture.h"
#include "tests/support/trial.h"

#include <stdio.h>

enum { ROWS = 30001, TEXT = 24 };

static td_string lines[ROWS];
static int64_t divisors[ROWS];
static trial_pipeline trial;
static td_pipeline blocked, whole;

static td_reference add_step(const char *op, const td_reference *inputs, size_t count, const char *args) {
    return *trial_step(&trial, td_ops[td_op_position(td_str(op))], inputs, count,
                       args ? values_from_json(td_str(args), &arena) : (td_values){0});
}

static void start_trial(void) {
    td_memory_init(&memory, 1 << 30, LIMIT); /* with a cache, which the last step of each block scribbles on */
    arena = td_arena_make(&memory, 1 << 29);
    trial = trial_start(&arena, 40);
    trial.row_wise = true;
    for (int64_t i = 0; i < ROWS; i++) divisors[i] = i % 7 + 1;
}

static void compile_both(const td_reference *outputs, size_t count) {
    if (trial_compile(&trial, (td_references){outputs, count}, &blocked, &err) != TD_OK)
        fail_msg("%s", td_error_message(&err).text);
    td_steps steps = {blocked.steps, blocked.step_count};
    assert_int_equal(td_origins_find(&blocked.origins, steps, blocked.variable_count, blocked.slot_count, &arena, &err),
                     TD_OK);
    assert_int_equal(td_miss_counters_make(&blocked.miss_counters, steps, blocked.origins, &arena, &err), TD_OK);
    whole = blocked;
    assert_int_equal(td_plan_make(&whole.plan, steps, whole.slot_count, whole.outputs,
                                  TD_ALL_PASSES & ~TD_PASS(TD_PASS_BLOCKS), &arena, &err),
                     TD_OK);
    assert_int_equal(td_choose_block_rows(&whole, trial.tensors), 0);
}

static td_reference lengthen(td_reference x) {
    for (int i = 0; i < 20; i++) x = add_step("Neg", &x, 1, NULL);
    return x;
}

/* Its outputs are ragged and dense, new text and old, an input, and one value twice. */
static void compile_mixed(void) {
    static char text[ROWS][TEXT];
    start_trial();
    for (int i = 0; i < ROWS; i++) /* late rows have more words, so that a ragged output outgrows its first rate */
        lines[i] = (td_string){text[i], i < ROWS / 3 ? (size_t)(i % 64 == 0) : 11};
    for (int i = 0; i < ROWS; i++) (void)snprintf(text[i], TEXT, "%c b c %05d", 'a' + i % 5, i);
    td_reference x = trial_variable(&trial, &(td_tensor){TD_STRING, 1, {ROWS}, .data = lines});
    td_reference n = trial_variable(&trial, &(td_tensor){TD_INT64, 1, {ROWS}, .data = divisors});
    td_reference share = lengthen(add_step("Div", (td_reference[]){n, n}, 2, NULL));
    td_reference upper = add_step("StringCase", &x, 1, "{\"mode\":\"upper\"}");
    td_reference words = add_step("Tokenize", &upper, 1, NULL);
    td_reference ids = add_step("Lookup", &words, 1, "{\"vocabulary\":[\"A\",\"B\"]}");
    td_reference unread = add_step("Tokenize", &x, 1, NULL);
    for (int i = 0; i < 4; i++) unread = add_step("StringCase", &unread, 1, NULL);
    td_reference again = {share.name, {.key = td_str("again")}};
    compile_both((td_reference[]){share, words, ids, add_step("StringStrip", &x, 1, NULL), n, again}, 6);
    assert_in_range(td_choose_block_rows(&blocked, trial.tensors), 1, ROWS / 8);
}

static void assert_same_outputs(td_values got, td_values wanted) {
    for (size_t i = 0; i < wanted.count; i++)
        if (!same_tensor(&got.items[i].tensor, &wanted.items[i].tensor)) fail_msg("output %zu differs", i);
}

static void blocks_change_no_output_and_no_count(void **state) {
    (void)state;
    compile_mixed();
    td_values got, wanted;
    uint64_t misses = 1, wanted_misses = 0;
    assert_int_equal(td_pipeline_run(&blocked, trial.tensors, &got, &misses, &arena, &err), TD_OK);
    assert_int_equal(td_pipeline_run(&whole, trial.tensors, &wanted, &wanted_misses, &arena, &err), TD_OK);
    assert_same_outputs(got, wanted);
    assert_true(wanted_misses > ROWS);
    assert_int_equal(misses, wanted_misses);
}

static void a_refusal_has_its_row_in_the_batch(void **state) {
    (void)state;
    compile_mixed();
    divisors[ROWS - 9] = 0;
    td_values unused;
    td_error wanted;
    assert_int_equal(td_pipeline_run(&whole, trial.tensors, &unused, NULL, &arena, &wanted), TD_ERR_VALUE);
    assert_int_equal(td_pipeline_run(&blocked, trial.tensors, &unused, NULL, &arena, &err), TD_ERR_VALUE);
    assert_int_equal(err.row, ROWS - 9);
    assert_string_equal(td_error_message(&err).text, td_error_message(&wanted).text);
}

static td_status count_rejection(void *counts, int64_t row) {
    ((int *)counts)[row]++;
    return TD_OK;
}

static td_values sift(const td_pipeline *pipeline, uint64_t *misses) {
    static bool is_bad[ROWS];
    static int rejections[ROWS];
    memset(is_bad, 0, sizeof is_bad);
    memset(rejections, 0, sizeof rejections);
    td_arena lasting = td_arena_make(&memory, arena.limit);
    td_sifter sifter = {ROWS, is_bad, count_rejection, rejections, &lasting};
    td_values outputs;
    assert_int_equal(td_pipeline_sift(pipeline, trial.tensors, &sifter, &outputs, misses, &arena, &err), TD_OK);
    for (size_t i = 0; i < outputs.count; i++)
        assert_int_equal(td_drop_rows(&outputs.items[i].tensor, is_bad, &arena, &err), TD_OK);
    td_arena_release(&lasting);
    for (int row = 0; row < ROWS; row++) assert_int_equal(rejections[row], divisors[row] == 0);
    return outputs;
}

static void bad_records_are_skipped_even_if_they_fill_blocks(void **state) {
    (void)state;
    compile_mixed();
    int64_t block = td_choose_block_rows(&blocked, trial.tensors), last = (ROWS - 1) / block;
    for (int64_t row = 0; row < ROWS; row++)
        if (row % 997 == 5 || row / block == 0 || row / block == last - 2 || row / block == last) divisors[row] = 0;
    uint64_t misses, wanted_misses;
    td_values got = sift(&blocked, &misses);
    assert_same_outputs(got, sift(&whole, &wanted_misses));
    assert_int_equal(misses, wanted_misses);
}

/* 4,000 bytes of intermediates for each record, and an output of 4. */
static void compile_wide(const char *last_op) {
    start_trial();
    td_reference n = trial_variable(&trial, &(td_tensor){TD_INT64, 2, {ROWS, 1}, .data = divisors});
    td_reference wide = add_step("MultiHot", &n, 1, "{\"depth\":1000}");
    td_reference sums = add_step("ReduceSum", &wide, 1, "{\"axes\":[1]}");
    if (last_op) add_step(last_op, &sums, 1, NULL);
    compile_both(&sums, 1);
}

static td_status run_within(const td_pipeline *pipeline, td_arena own, int64_t rows) {
    td_values unused;
    trial.tensors[0].shape[0] = rows;
    td_status status = td_pipeline_run(pipeline, trial.tensors, &unused, NULL, &own, &err);
    td_arena_release(&own);
    return status;
}

static void the_memory_of_intermediates_does_not_grow_with_the_batch(void **state) {
    (void)state;
    compile_wide(NULL);
    td_arena small = td_arena_make(&memory, 1 << 20);
    assert_int_equal(run_within(&whole, small, ROWS / 10), TD_ERR_TOO_LARGE);
    for (int64_t rows = ROWS / 10; rows <= ROWS; rows *= 10) assert_int_equal(run_within(&blocked, small, rows), TD_OK);
}

static void limits_stop_a_run_as_without_blocks(void **state) {
    (void)state;
    compile_wide(NULL);
    td_arena tiny = td_arena_make(&memory, 100 << 10), late = td_arena_make(&memory, arena.limit), brief = late;
    assert_int_equal(run_within(&whole, tiny, ROWS), TD_ERR_TOO_LARGE);
    td_message wanted = td_error_message(&err);
    assert_int_equal(run_within(&blocked, tiny, ROWS), TD_ERR_TOO_LARGE);
    assert_string_equal(td_error_message(&err).text, wanted.text);
    late.work.deadline_ns = 1;
    assert_int_equal(run_within(&blocked, late, ROWS), TD_ERR_TIMEOUT);
    brief.work.allowance = 20 << 20;
    assert_int_equal(run_within(&blocked, brief, ROWS), TD_DEFERRED);
}

static void a_step_across_records_keeps_the_batch_whole(void **state) {
    (void)state;
    compile_wide("ReduceSum"); /* it reaches no output, but such a step can refuse the batch */
    assert_int_equal(td_choose_block_rows(&blocked, trial.tensors), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(blocks_change_no_output_and_no_count),
        ARENA_TEST(a_refusal_has_its_row_in_the_batch),
        ARENA_TEST(bad_records_are_skipped_even_if_they_fill_blocks),
        ARENA_TEST(the_memory_of_intermediates_does_not_grow_with_the_batch),
        ARENA_TEST(limits_stop_a_run_as_without_blocks),
        ARENA_TEST(a_step_across_records_keeps_the_batch_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
