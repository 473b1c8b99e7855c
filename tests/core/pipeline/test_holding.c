/* After each step the runner keeps what live tensors point to, and nothing else. */
#include "core/ops/registry.h"
#include "tests/support/trial.h"

enum { ROWS = 20000, WORD = 8, MIB = 1 << 20, LIMIT = 64 * MIB };

static td_memory memory;
static td_arena fixtures, arena;
static td_error err;

static char next_letter(char letter) {
    return (char)(letter == 'z' ? 'a' : letter + 1);
}

/* Moves each letter on by one. It takes no care of its memory: one plain allocation for the text, and scratch. */
static td_status shift_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_NEW(char, scratch, td_text_bytes(x), call->arena, call->err);
    TD_NEW(char, text, td_text_bytes(x), call->arena, call->err);
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *from = x->data;
    td_string *to = call->out->data;
    for (size_t i = 0; i < td_tensor_count(x); i++) {
        for (size_t j = 0; j < from[i].size; j++) text[j] = next_letter(from[i].bytes[j]);
        to[i] = (td_string){text, from[i].size};
        text += from[i].size;
    }
    return TD_OK;
}

static const td_op shift = {
    .name = "Shift",
    .inputs = (const td_input_spec[]){{"x", "", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", ""}, {0}},
    .run = shift_run,
};

static const td_op *op_named(const char *name) {
    return td_ops[td_op_position(td_str(name))];
}

static td_tensor vector_of(td_dtype dtype, int64_t count) {
    td_tensor vector = {.dtype = dtype, .rank = 1, .shape = {count}};
    assert_int_equal(td_tensor_alloc(&vector, &fixtures, &err), TD_OK);
    return vector;
}

static char letter_of(int64_t row, int64_t shifts) {
    return (char)('a' + (row + shifts) % 26);
}

/* Row i is one letter, WORD times over. */
static td_tensor words(int64_t count) {
    td_tensor vector = vector_of(TD_STRING, count);
    char *text = td_arena_alloc(&fixtures, (size_t)count, WORD, &err);
    for (int64_t i = 0; i < count; i++)
        ((td_string *)vector.data)[i] = (td_string){memset(text + i * WORD, letter_of(i, 0), WORD), WORD};
    return vector;
}

static void assert_word(const td_tensor *tensor, int64_t i, char letter) {
    char wanted[WORD];
    td_string got = ((const td_string *)tensor->data)[i];
    assert_int_equal(got.size, WORD);
    assert_memory_equal(got.bytes, memset(wanted, letter, WORD), WORD);
}

/* The run alone must fit in `limit`. */
static td_tensor run_within(trial_pipeline *trial, td_reference output, size_t limit) {
    td_pipeline pipeline;
    td_values outputs = {0};
    arena.limit = limit;
    if (trial_compile(trial, (td_references){&output, 1}, &pipeline, &err) != TD_OK ||
        td_pipeline_run(&pipeline, trial->tensors, &outputs, NULL, &arena, &err) != TD_OK)
        fail_msg("%s", td_error_message(&err).text);
    return outputs.count ? outputs.items[0].tensor : (td_tensor){0};
}

static void made_text_follows_views(void **state) {
    (void)state;
    td_tensor x = words(ROWS), odd = vector_of(TD_BOOL, ROWS), backwards = vector_of(TD_INT64, ROWS);
    for (int64_t i = 0; i < ROWS; i++) {
        ((bool *)odd.data)[i] = i % 2 == 1;
        ((int64_t *)backwards.data)[i] = ROWS - 1 - i;
    }
    trial_pipeline trial = trial_start(&fixtures, 8);
    td_reference given = trial_variable(&trial, &x);
    td_reference condition = trial_variable(&trial, &odd), indices = trial_variable(&trial, &backwards);
    td_reference once = TRIAL_STEP(&trial, &shift, given), twice = TRIAL_STEP(&trial, &shift, once);
    td_reference scattered = TRIAL_STEP(&trial, &trial_copy, twice); /* its text lies in many small allocations */
    td_reference mixed = TRIAL_STEP(&trial, op_named("Where"), condition, once, scattered);
    td_reference reversed = TRIAL_STEP(&trial, op_named("Gather"), mixed, indices);
    td_reference stripped = TRIAL_STEP(&trial, op_named("StringStrip"), reversed);
    td_tensor result = run_within(&trial, TRIAL_STEP(&trial, op_named("Tokenize"), stripped), LIMIT);
    for (int64_t i = 0; i < ROWS; i++) assert_word(&result, ROWS - 1 - i, letter_of(i, i % 2 == 1 ? 1 : 2));
}

static void check_chain(int64_t rows, int steps, size_t limit) {
    td_tensor x = words(rows);
    trial_pipeline trial = trial_start(&fixtures, (size_t)steps);
    td_reference last = trial_variable(&trial, &x);
    for (int i = 0; i < steps; i++) last = TRIAL_STEP(&trial, &shift, last);
    td_tensor result = run_within(&trial, last, limit);
    for (int64_t i = 0; i < rows; i++) assert_word(&result, i, letter_of(i, steps));
}

/* Each step makes 640 KB. */
static void text_that_nothing_shows_is_released(void **state) {
    (void)state;
    check_chain(ROWS, 100, 2 * (size_t)MIB);
}

/* Each step makes 6 KB, in allocations that share blocks. */
static void small_allocations_do_not_pile_up(void **state) {
    (void)state;
    check_chain(200, 2000, MIB);
}

/* Each step makes 160 KB of offsets. */
static void offsets_are_released(void **state) {
    (void)state;
    td_tensor x = words(ROWS);
    trial_pipeline trial = trial_start(&fixtures, 100);
    td_reference given = trial_variable(&trial, &x), last = given;
    for (int i = 0; i < 100; i++) last = TRIAL_STEP(&trial, op_named("Tokenize"), given);
    td_tensor result = run_within(&trial, last, MIB);
    for (int64_t i = 0; i <= ROWS; i++) assert_int_equal(result.offsets[i], i);
}

static int from_infer, from_run; /* how many of each are alive */

static void destroy(void *alive) {
    --*(int *)alive;
}

static td_status adopt_in_infer(td_call *call) {
    from_infer++;
    return td_call_adopt(call, &from_infer, destroy, 0);
}

static td_status adopt_in_run(td_call *call) {
    *call->out = *call->in[0];
    from_run++;
    return td_call_adopt(call, &from_run, destroy, MIB / 2);
}

static void resources_last_for_their_step_or_their_run(void **state) {
    (void)state;
    td_op adopting = shift;
    adopting.infer = adopt_in_infer;
    adopting.run = adopt_in_run;
    td_tensor x = words(1);
    trial_pipeline trial = trial_start(&fixtures, 5);
    td_reference last = trial_variable(&trial, &x);
    for (int i = 0; i < 5; i++) last = TRIAL_STEP(&trial, &adopting, last);
    run_within(&trial, last, MIB);
    assert_int_equal(from_run, 0);
    assert_int_equal(from_infer, 5);
    td_arena_release(&fixtures);
    assert_int_equal(from_infer, 0);
}

static int start(void **state) {
    (void)state;
    td_memory_init(&memory, 4 * (size_t)LIMIT, LIMIT);
    fixtures = td_arena_make(&memory, LIMIT);
    arena = td_arena_make(&memory, LIMIT);
    return 0;
}

static int finish(void **state) {
    (void)state;
    td_arena_release(&arena);
    td_arena_release(&fixtures);
    td_memory_trim(&memory);
    return memory.in_use == 0 ? 0 : -1;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(made_text_follows_views),
        TEST(text_that_nothing_shows_is_released),
        TEST(small_allocations_do_not_pile_up),
        TEST(offsets_are_released),
        TEST(resources_last_for_their_step_or_their_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
