#include "core/pipeline/pipeline.h"
#include "core/pipeline/runner.h"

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
    TD_TRY(td_runner_step(&(td_runner){slots, holdings, arena->serial, arena, err}, &step, &misses));

    TD_NEW(td_value, values, given.output_count, arena, err);
    for (size_t i = 0; i < given.output_count; i++)
        values[i] = (td_value){.name = td_str(op->outputs[i].name), .tensor = slots[step.first_slot + i]};
    *outputs = (td_values){values, given.output_count};
    return TD_OK;
}

/* Releases the inputs and outputs of step `number` that nothing later reads, so that a long pipeline needs no more
 * memory than a short one. */
static void release_dead_slots(const td_runner *run, const td_pipeline *pipeline, size_t number) {
    const td_step *step = &pipeline->steps[number];
    for (size_t i = 0; i < step->call.input_count; i++)
        if (td_step_reads_slot(step, i) && pipeline->last_use[step->slots[i]] == number)
            td_holding_release(&run->holdings[step->slots[i]], run->arena);
    for (size_t slot = step->first_slot; slot < step->first_slot + step->call.output_count; slot++)
        if (pipeline->last_use[slot] == number) td_holding_release(&run->holdings[slot], run->arena);
}

static td_status collect_outputs(const td_runner *run, td_values wanted, td_values *outputs) {
    TD_NEW(td_value, values, wanted.count, run->arena, run->err);
    for (size_t i = 0; i < wanted.count; i++) {
        const td_value *output = &wanted.items[i];
        values[i].name = output->name;
        values[i].tensor = td_is_type(&output->tensor) ? run->tensors[output->slot] : output->tensor;
    }
    *outputs = (td_values){values, wanted.count};
    return TD_OK;
}

td_status td_pipeline_run(const td_pipeline *pipeline, const td_tensor *variables, td_values *outputs, uint64_t *misses,
                          td_arena *arena, td_error *err) {
    td_tensor *tensors = td_arena_alloc(arena, pipeline->slot_count, sizeof *tensors, err);
    if (!tensors) return td_failure(err);
    TD_NEW(td_holding, holdings, pipeline->slot_count, arena, err);
    for (size_t i = 0; i < pipeline->variable_count; i++) tensors[i] = variables[i];

    td_runner run = {tensors, holdings, arena->serial, arena, err};
    for (size_t i = 0; i < pipeline->step_count; i++) {
        const td_step *step = &pipeline->steps[i];
        if (step->folded) continue;
        uint64_t missed;
        if (td_runner_step(&run, step, &missed) != TD_OK) return td_error_in_step(err, i, step->call.op->name);
        if (misses) misses[i] = missed;
        release_dead_slots(&run, pipeline, i);
    }
    return collect_outputs(&run, pipeline->outputs, outputs);
}
