#include "core/pipeline/following.h"

#include "core/ops/registry.h"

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

static td_status run_step(const td_runner *runner, const td_action *action, td_prover *prover, uint64_t *misses) {
    TD_TRY(td_runner_step(runner, action, misses));
    return prover ? td_prover_step(prover, action->step, runner->tensors) : TD_OK;
}

/* An Assert's condition changes no value, so the proof lets it depend on how many records there are. */
static bool checks_batch_size(const td_prover *prover, const td_step *step) {
    enum { CONDITION = 1 };
    return step->call.op == &td_op_assert && td_step_reads_slot(step, CONDITION) &&
           prover->spreads[step->slots[CONDITION]].kind == TD_BATCH_SIZE;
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
        if (own_prover && runner->is_in_blocks && checks_batch_size(own_prover, action->step))
            return td_fail(runner->err, TD_ERR_SHAPE, NULL, "a step needs the whole batch");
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

td_status td_follow_plan(const td_runner *runner, const td_pipeline *pipeline, td_sifter *sifter, uint64_t *misses) {
    /* No records cannot be mixed, and their inputs do not even show a rank. */
    int64_t records =
        pipeline->open_proof.reaches_output && pipeline->variable_count ? td_row_count(runner->tensors) : 0;
    return records > 0 ? follow_plan_and_prove(runner, pipeline, records, sifter, misses)
                       : follow_plan(runner, pipeline, NULL, sifter, misses);
}
