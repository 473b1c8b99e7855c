#include "core/pipeline/pipeline.h"
#include "core/pipeline/sifting.h"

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

/* Releases the inputs and outputs of an action that nothing later reads. */
static void release_dead_slots(const td_runner *runner, const td_plan *plan, size_t action, const bool *is_pinned) {
    const td_step *step = plan->actions[action].step;
    for (size_t i = 0; i < step->call.input_count; i++)
        if (td_step_reads_slot(step, i) && plan->last_use[step->slots[i]] == action &&
            !(is_pinned && is_pinned[step->slots[i]]))
            td_holding_release(&runner->holdings[step->slots[i]], runner->arena);
    for (size_t slot = step->first_slot; slot < step->first_slot + step->call.output_count; slot++)
        if (plan->last_use[slot] == action) td_holding_release(&runner->holdings[slot], runner->arena);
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

static td_status run_step(const td_runner *runner, const td_action *action, td_prover *prover, uint64_t *misses) {
    TD_TRY(td_runner_step(runner, action, misses));
    return prover ? td_prover_step(prover, action->step, runner->tensors) : TD_OK;
}

/* `prover` is NULL if there is nothing to prove, and `sifter` if a bad record ends the run. */
static td_status follow_plan(const td_runner *runner, const td_pipeline *pipeline, td_prover *prover, td_sifter *sifter,
                             uint64_t *misses) {
    const td_plan *plan = &pipeline->plan;
    if (sifter) {
        sifter->secrecy = &pipeline->secrecy;
        sifter->spreads = prover ? prover->spreads : pipeline->open_proof.spreads;
        sifter->slot_count = pipeline->slot_count;
    }
    for (size_t i = 0; i < plan->action_count; i++) {
        const td_action *action = &plan->actions[i];
        td_prover *own_prover = prover && pipeline->open_proof.reaches_output[action->number] ? prover : NULL;
        uint64_t missed;
        td_status status = sifter ? td_sift_step(sifter, runner, action, own_prover, &missed)
                                  : run_step(runner, action, own_prover, &missed);
        if (status != TD_OK && sifter && td_is_refusal(status)) return status;
        if (status != TD_OK) {
            td_conceal_step_error(&pipeline->secrecy, action->step, runner->tensors, runner->err);
            return td_error_in_step(runner->err, action->number, action->step->call.op->name);
        }
        if (misses && pipeline->miss_counters.count)
            td_count_misses(&pipeline->miss_counters.steps[action->number], action->step, runner->tensors, missed,
                            misses);
        release_dead_slots(runner, plan, i, sifter ? sifter->is_pinned : NULL);
    }
    if (sifter && misses) TD_TRY(td_sift_misses(sifter, runner, &pipeline->miss_counters, misses));
    return prover ? td_prover_finish(prover, plan->outputs) : TD_OK;
}

static td_status follow_plan_and_prove(const td_runner *runner, const td_pipeline *pipeline, int64_t records,
                                       td_sifter *sifter, uint64_t *misses) {
    td_arena own = td_arena_make(runner->arena->memory, runner->arena->limit);
    td_prover prover;
    td_status status = td_prover_start(&prover, &pipeline->open_proof, pipeline->variable_count, pipeline->slot_count,
                                       records, &own, runner->err);
    if (status == TD_OK) status = follow_plan(runner, pipeline, &prover, sifter, misses);
    td_arena_release(&own);
    return status;
}

td_status td_pipeline_sift(const td_pipeline *pipeline, const td_tensor *variables, td_sifter *sifter,
                           td_values *outputs, uint64_t *misses, td_arena *arena, td_error *err) {
    td_tensor *tensors = td_arena_alloc(arena, pipeline->slot_count, sizeof *tensors, err);
    if (!tensors) return td_failure(err);
    TD_NEW(td_holding, holdings, pipeline->slot_count, arena, err);
    for (size_t i = 0; i < pipeline->variable_count; i++) tensors[i] = variables[i];

    td_runner runner = {tensors, holdings, arena->serial, arena, err};
    /* No records cannot be mixed, and their inputs do not even show a rank. */
    int64_t records = pipeline->open_proof.reaches_output && pipeline->variable_count ? td_row_count(variables) : 0;
    TD_TRY(records > 0 ? follow_plan_and_prove(&runner, pipeline, records, sifter, misses)
                       : follow_plan(&runner, pipeline, NULL, sifter, misses));
    return collect_outputs(&runner, pipeline->plan.outputs, outputs);
}

td_status td_pipeline_run(const td_pipeline *pipeline, const td_tensor *variables, td_values *outputs, uint64_t *misses,
                          td_arena *arena, td_error *err) {
    return td_pipeline_sift(pipeline, variables, NULL, outputs, misses, arena, err);
}
