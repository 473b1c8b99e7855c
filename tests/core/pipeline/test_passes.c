/* Every choice of passes gives what no pass gives, from the same bound steps; and each pass does its job. */
#include "core/ops/registry.h"
#include "tests/core/tensor/arena_fixture.h"
#include "tests/support/trial.h"

enum { ROWS = 3000 };
enum { BAGS = 0, CAST = 1, SECOND_BAGS = 2, CONCAT = 4 }; /* steps */

static int64_t ids[ROWS];

static td_reference add_step(trial_pipeline *trial, const char *op, const td_reference *inputs, size_t count,
                             const char *args) {
    return *trial_step(trial, td_ops[td_op_position(td_str(op))], inputs, count,
                       values_from_json(td_str(args), &arena));
}

/* Two multi-hots, each with a Cast, side by side. The first has ones, and the second counts. */
static trial_pipeline compile_join(bool returns_first_too, td_pipeline *pipeline) {
    for (int64_t i = 0; i < ROWS; i++) ids[i] = i * i % 11;
    trial_pipeline trial = trial_start(&arena, 6);
    td_reference x = trial_variable(&trial, &(td_tensor){TD_INT64, 2, {ROWS / 2, 2}, .data = ids});
    td_reference ones = add_step(&trial, "MultiHot", &x, 1, "{\"depth\":9}");
    td_reference wide = add_step(&trial, "Cast", &ones, 1, "{\"to\":\"float64\"}");
    td_reference counts = add_step(&trial, "MultiHot", &x, 1, "{\"depth\":6,\"mode\":\"count\"}");
    td_reference halves[] = {wide, add_step(&trial, "Cast", &counts, 1, "{\"to\":\"float64\"}")};
    td_reference outputs[] = {add_step(&trial, "Concat", halves, 2, "{\"axis\":1}"), ones};
    assert_int_equal(trial_compile(&trial, (td_references){outputs, returns_first_too ? 2 : 1}, pipeline, &err), TD_OK);
    return trial;
}

static td_pipeline replanned(td_pipeline pipeline, unsigned switches) {
    td_steps steps = {pipeline.steps, pipeline.step_count};
    assert_int_equal(td_plan_make(&pipeline.plan, steps, pipeline.slot_count, pipeline.outputs, switches, &arena, &err),
                     TD_OK);
    return pipeline;
}

static td_values run_with(const trial_pipeline *trial, const td_pipeline *pipeline, unsigned switches) {
    td_pipeline planned = replanned(*pipeline, switches);
    td_values outputs;
    assert_int_equal(td_pipeline_run(&planned, trial->tensors, &outputs, NULL, &arena, &err), TD_OK);
    return outputs;
}

static void no_choice_of_passes_changes_a_result(void **state) {
    (void)state;
    for (int returns_first_too = 0; returns_first_too < 2; returns_first_too++) {
        td_pipeline pipeline;
        trial_pipeline trial = compile_join(returns_first_too, &pipeline);
        td_values plain = run_with(&trial, &pipeline, 0);
        for (unsigned switches = 1; switches <= TD_ALL_PASSES; switches++) {
            td_values got = run_with(&trial, &pipeline, switches);
            for (size_t i = 0; i < plain.count; i++)
                if (!same_tensor(&got.items[i].tensor, &plain.items[i].tensor))
                    fail_msg("output %zu differs with the switches %u", i, switches);
        }
    }
}

static void each_switch_decides_its_own_pass(void **state) {
    (void)state;
    td_pipeline pipeline;
    compile_join(false, &pipeline);
    for (unsigned switches = 0; switches <= TD_ALL_PASSES; switches++) {
        td_plan plan = replanned(pipeline, switches).plan;
        bool casts = switches & TD_PASS(TD_PASS_CASTS), joins = casts && switches & TD_PASS(TD_PASS_JOINS);
        assert_int_equal(plan.actions[BAGS].dtype, casts ? TD_FLOAT64 : TD_FLOAT32);
        assert_int_equal(plan.actions[BAGS].join_slot, joins ? pipeline.steps[CONCAT].first_slot : 0);
        assert_int_equal(plan.actions[SECOND_BAGS].join_slot, 0); /* its Cast has work to do */
        assert_int_equal(plan.last_use[pipeline.steps[BAGS].first_slot],
                         switches & TD_PASS(TD_PASS_LIFETIMES) ? CAST : SIZE_MAX);
        assert_int_equal(pipeline.steps[BAGS].call.out->dtype, TD_FLOAT32);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(no_choice_of_passes_changes_a_result),
        ARENA_TEST(each_switch_decides_its_own_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
