/* The kit, through rows of each form and rule that exist only here, and through Add and Mod. */
#include "core/op/elementwise.h"
#include "tests/core/kernels/harness.h"

extern const td_op td_op_add, td_op_mod;

static td_status explain_negative(td_call *call, const size_t *elements) {
    return td_fail_element(call, 1, elements[1], "is negative");
}

TD_ELEMENTWISE(test_least, VARIADIC, SIGNED, TD_GIVES(b < a ? b : a), NULL, ("Values."), .name = "Least");
TD_ELEMENTWISE(test_both, BINARY, BOOLS, TD_GIVES((a & b)), NULL, ("Left.", "Right."), .name = "Both");
TD_ELEMENTWISE(test_below, COMPARISON, SIGNED, TD_GIVES_UNLESS(a < b, b < 0), explain_negative, ("Left.", "Right."),
               .name = "Below");

#define TD_FORM_SCALING(T) T, T, int8, absent
TD_DEFINE_LOOPS(scale, SCALING, FLOATS, TD_GIVES((a * b)))

enum { COUNT = 5003 }; /* several tiles, and part of a vector */

static td_memory memory;
static td_arena arena;
static td_error err;
static td_tensor out;

static td_status run(const td_op *op, td_dtype dtype, const td_tensor **inputs, size_t count) {
    static const td_place *const places[4];
    static const td_arg args[1];
    out = (td_tensor){.dtype = dtype};
    td_call call = {.op = op,
                    .in = inputs,
                    .input_count = count,
                    .args = args,
                    .out = &out,
                    .output_count = 1,
                    .input_places = places,
                    .arena = &arena,
                    .err = &err};
    return op->run(&call);
}

static int open_arena(void **state) {
    (void)state;
    arena = td_arena_make(&memory, memory.limit);
    return 0;
}

static int close_arena(void **state) {
    (void)state;
    td_arena_release(&arena);
    return 0;
}

static void a_variadic_row_folds_any_number_of_inputs(void **state) {
    (void)state;
    td_tensor row = {TD_INT32, 1, {3}, .data = (int32_t[]){9, 5, 1}};
    td_tensor scalar = {TD_INT32, .data = (int32_t[]){8}};
    td_tensor column = {TD_INT32, 2, {2, 1}, .data = (int32_t[]){7, 4}};
    td_tensor last = {TD_INT32, 1, {3}, .data = (int32_t[]){6, 9, 0}};
    const td_tensor *inputs[] = {&row, &scalar, &column, &last};
    static const int32_t want[][6] = {{9, 5, 1}, {8, 5, 1}, {7, 5, 1, 4, 4, 1}, {6, 5, 0, 4, 4, 0}};
    for (size_t count = 1; count <= COUNT_OF(inputs); count++) {
        assert_int_equal(run(&td_op_test_least, TD_INT32, inputs, count), TD_OK);
        assert_int_equal(td_tensor_count(&out), count < 3 ? 3 : 6);
        assert_memory_equal(out.data, want[count - 1], td_tensor_bytes(&out));
    }
}

static void a_row_may_take_bools(void **state) {
    (void)state;
    td_tensor a = {TD_BOOL, 1, {4}, .data = (uint8_t[]){0, 0, 1, 1}},
              b = {TD_BOOL, 1, {4}, .data = (uint8_t[]){0, 1, 0, 1}};
    assert_int_equal(run(&td_op_test_both, TD_BOOL, (const td_tensor *[]){&a, &b}, 2), TD_OK);
    assert_memory_equal(out.data, ((uint8_t[]){0, 0, 0, 1}), 4);
}

static void a_form_may_mix_dtypes(void **state) {
    (void)state;
    static td_loop_table loops = TD_LOOP_TABLE(scale, FLOATS);
    const double x[] = {1.5, -2};
    double got[2];
    assert_int_equal(td_loop_for(loops, TD_FLOAT64)(got, x, (int8_t[]){2, -3}, x, 2, false), 2);
    assert_true(got[0] == 3 && got[1] == 6);
}

static void a_refusal_names_the_element_of_its_operand(void **state) {
    (void)state;
    static int64_t values[COUNT];
    td_tensor row = {TD_INT64, 1, {COUNT}, .data = values},
              column = {TD_INT64, 2, {3, 1}, .data = (int64_t[]){1, 0, -4}};
    assert_int_equal(run(&td_op_test_below, TD_BOOL, (const td_tensor *[]){&row, &column}, 2), TD_ERR_VALUE);
    assert_string_equal(td_error_message(&err).text, "row 2: x1: -4 is negative");
}

static void the_first_of_two_nans_wins_at_every_position(void **state) {
    (void)state;
    static float first[COUNT], second[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        first[i] = NAN;
        second[i] = -NAN;
    }
    for (int rank = 0; rank <= 1; rank++) {
        td_tensor a = {TD_FLOAT32, 1, {COUNT}, .data = first}, b = {TD_FLOAT32, rank, {COUNT}, .data = second};
        assert_int_equal(run(&td_op_add, TD_FLOAT32, (const td_tensor *[]){&a, &b}, 2), TD_OK);
        assert_memory_equal(out.data, first, sizeof first);
    }
}

/* A loop that cancels its own call, so that only a poll between tiles can notice. */
static atomic_bool cancelled;
static size_t elements_done;

static size_t cancelling_loop(void *restrict results, const void *restrict first, const void *restrict second,
                              const void *restrict third, size_t count, bool scalars) {
    (void)results, (void)first, (void)second, (void)third, (void)scalars;
    atomic_store(&cancelled, true);
    elements_done += count;
    return count;
}

static td_status cancelling_run(td_call *call) {
    return td_broadcast_run(call, (td_map){cancelling_loop, .extra_cost = 60});
}

static void a_costly_loop_stops_within_a_few_tiles(void **state) {
    (void)state;
    static double values[500];
    td_tensor row = {TD_FLOAT64, 1, {500}, .data = values}, column = {TD_FLOAT64, 2, {500, 1}, .data = values};
    td_op op = td_op_mod;
    op.run = cancelling_run;
    atomic_store(&cancelled, false);
    elements_done = 0;
    arena.work.cancelled = &cancelled;
    assert_int_equal(run(&op, TD_FLOAT64, (const td_tensor *[]){&row, &column}, 2), TD_ERR_TIMEOUT);
    assert_in_range(elements_done, 1, 4096);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_arena, close_arena)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_variadic_row_folds_any_number_of_inputs),
        TEST(a_row_may_take_bools),
        TEST(a_form_may_mix_dtypes),
        TEST(a_refusal_names_the_element_of_its_operand),
        TEST(the_first_of_two_nans_wins_at_every_position),
        TEST(a_costly_loop_stops_within_a_few_tiles),
    };
    td_memory_init(&memory, 64 << 20, 0);
    return run_on_every_isa(tests, COUNT_OF(tests));
}
