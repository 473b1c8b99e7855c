/* What the binder checks from a descriptor, shown on an operator that returns its arg. */
#include "tests/core/tensor/arena_fixture.h"
#include "tests/support/trial.h"

static td_status echo_infer(td_call *call) {
    *call->out = (td_tensor){.dtype = TD_INT64};
    return TD_OK;
}

static td_status echo_run(td_call *call) {
    TD_TRY(td_call_alloc(call, call->out));
    *(int64_t *)call->out->data = call->args[0].integer;
    return TD_OK;
}

static const td_op echo = {
    .name = "Echo",
    .inputs = (const td_input_spec[]){{"x", "", TD_ANY, .ranks = TD_RANK(1)}, {0}},
    .args = (const td_arg_spec[]){{"alpha", "", TD_ARG_INTEGER, .fallback = 25}, {0}},
    .outputs = (const td_output_spec[]){{"output", ""}, {0}},
    .infer = echo_infer,
    .run = echo_run,
};

static td_status run_echo(const char *inputs, const char *args, int64_t *alpha) {
    td_values outputs;
    TD_TRY(td_run_op(&echo, values_from_json(td_str(inputs), &arena), values_from_json(td_str(args), &arena), &outputs,
                     &arena, &err));
    *alpha = *(const int64_t *)outputs.items[0].tensor.data;
    return TD_OK;
}

static void an_arg_is_one_value_or_its_default(void **state) {
    (void)state;
    const struct {
        const char *args;
        int64_t alpha;
    } rows[] = {{"{}", 25}, {"{\"alpha\":2.0}", 2}, {"{\"alpha\":-3}", -3}};
    int64_t alpha = 0;
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_int_equal(run_echo("{\"x\":[1]}", rows[i].args, &alpha), TD_OK);
        assert_true(alpha == rows[i].alpha);
    }
    assert_int_equal(run_echo("{\"x\":[1]}", "{\"alpha\":[1]}", &alpha), TD_ERR_ARG);
}

static void ranks_are_checked_as_soon_as_they_are_known(void **state) {
    (void)state;
    static const char *const message = "x must be a flat list, but has rank 2";
    td_value x = {.tensor = td_type(TD_INT64, 2, false)};
    td_given given = {&(td_given_input){.value = &x}, 1, .output_count = 1};
    td_step step;
    assert_int_equal(td_step_bind(&step, &echo, &given, &arena, &err), TD_ERR_SHAPE);
    assert_string_equal(td_error_message(&err).text, message);

    x = (td_value){.tensor = td_type(TD_INT64, TD_UNKNOWN_RANK, false)};
    assert_int_equal(td_step_bind(&step, &echo, &given, &arena, &err), TD_OK);
    td_tensor matrix = {.dtype = TD_INT64, .rank = 2, .shape = {1, 1}, .data = &(int64_t){7}}, out[TD_MAX_OUTPUTS];
    uint64_t misses;
    err = (td_error){0};
    assert_int_equal(td_step_call(&step, &matrix, out, &misses, &arena, &err), TD_ERR_SHAPE);
    assert_string_equal(td_error_message(&err).text, message);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_arg_is_one_value_or_its_default),
        ARENA_TEST(ranks_are_checked_as_soon_as_they_are_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
