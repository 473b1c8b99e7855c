#include "core/pipeline/blocks.h"

td_status td_run_op(const td_op *op, td_values inputs, td_values args, td_values *outputs, td_arena *arena,
                    td_error *err) {
    TD_NEW(td_given_input, named, inputs.count, arena, err);
    for (size_t i = 0; i < inputs.count; i++)
        named[i] = (td_given_input){inputs.items[i].name, &inputs.items[i], &inputs.items[i].place};
    td_given given = {named, inputs.count, args, td_op_output_count(op), NULL};
    td_step step;
    TD_TRY(td_step_bind(&step, op, &given, arena, err));

    /* Slot 0 is that of every input, and holds nothing. */
    td_tensor slots[1 + TD_MAX_OUTPUTS];
    td_holding holdings[1 + TD_MAX_OUTPUTS] = {0};
    uint64_t misses;
    step.first_slot = 1;
    td_action action = td_action_of(&step, 0);
    TD_TRY(td_runner_step(&(td_runner){slots, holdings, arena->serial, arena, err}, &action, &misses));

    TD_NEW(td_value, values, given.output_count, arena, err);
    for (size_t i = 0; i < given.output_count; i++)
        values[i] = (td_value){.name = td_str(op->outputs[i].name), .tensor = slots[step.first_slot + i]};
    *outputs = (td_values){values, given.output_count};
    return TD_OK;
}

static td_status collect_outputs(const td_runner *runner, td_values wanted, td_values *outputs) {
    TD_NEW(td_value, values, wanted.count, runner->arena, runner->err);
    for (size_t i = 0; i < wanted.count; i++) {
        const td_value *output = &wanted.items[i];
        values[i].name = output->name;
        values[i].tensor = td_is_type(&output->tensor) ? runner->tensors[output->slot] : output->tensor;
    }
    *outputs = (td_values){values, wanted.count};
    return TD_OK;
}

static td_status start_runner(td_runner *runner, size_t slot_count, td_arena *arena, td_error *err) {
    td_tensor *tensors = td_arena_alloc(arena, slot_count, sizeof *tensors, err);
    if (!tensors) return td_failure(err);
    TD_NEW(td_holding, holdings, slot_count, arena, err);
    *runner = (td_runner){tensors, holdings, arena->serial, arena, err};
    return TD_OK;
}

td_status td_pipeline_sift(const td_pipeline *pipeline, const td_tensor *variables, td_sifter *sifter,
                           td_values *outputs, uint64_t *misses, td_arena *arena, td_error *err) {
    td_runner runner;
    int64_t block_rows = td_choose_block_rows(pipeline, variables);
    if (block_rows) {
        const td_arena before = *arena;
        bool is_settled;
        TD_TRY(start_runner(&runner, pipeline->slot_count, arena, err));
        td_status status = td_run_in_blocks(&runner, pipeline, variables, block_rows, sifter, misses, &is_settled);
        if (is_settled) return status == TD_OK ? collect_outputs(&runner, pipeline->plan.outputs, outputs) : status;
        td_arena_free_since(arena, &before);
    }
    TD_TRY(start_runner(&runner, pipeline->slot_count, arena, err));
    for (size_t i = 0; i < pipeline->variable_count; i++) runner.tensors[i] = variables[i];
    TD_TRY(td_follow_plan(&runner, pipeline, sifter, misses));
    return collect_outputs(&runner, pipeline->plan.outputs, outputs);
}

td_status td_pipeline_run(const td_pipeline *pipeline, const td_tensor *variables, td_values *outputs, uint64_t *misses,
                          td_arena *arena, td_error *err) {
    return td_pipeline_sift(pipeline, variables, NULL, outputs, misses, arena, err);
}
