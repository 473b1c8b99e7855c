#include "core/pipeline/pipeline.h"

static void hold(td_tensor *slot, const td_tensor *tensor) {
    *slot = *tensor;
    if (slot->block) slot->block->holders++;
}

static void let_go(td_tensor *slot, td_arena *arena) {
    if (slot->block && --slot->block->holders == 0) td_arena_drop(arena, slot->block);
    slot->block = NULL;
}

/* Afterwards only what a later stage or the reply needs is left, so a long pipeline needs no more than a short one. */
static td_status run_stage(const td_pipeline *pipeline, size_t number, td_tensor *slots, uint64_t *misses,
                           td_arena *arena, td_error *err) {
    const td_stage *stage = &pipeline->stages[number];
    const td_call *call = &stage->step.call;
    td_tensor results[TD_MAX_OUTPUTS];
    uint64_t first_block = arena->serial;
    TD_TRY(td_step_run(&stage->step, slots, results, misses, arena, err));
    for (size_t i = 0; i < call->output_count; i++)
        if (pipeline->last_use[stage->first_slot + i] > number) hold(&slots[stage->first_slot + i], &results[i]);
    td_arena_sweep(arena, first_block);
    for (size_t i = 0; i < call->input_count; i++)
        if (call->in[i] && pipeline->last_use[stage->step.slots[i]] == number && !call->in[i]->data)
            let_go(&slots[stage->step.slots[i]], arena);
    return TD_OK;
}

td_status td_pipeline_run(const td_pipeline *pipeline, const td_tensor *variables, td_values *outputs, uint64_t *misses,
                          td_arena *arena, td_error *err) {
    TD_NEW(td_tensor, slots, pipeline->slot_count, arena, err);
    for (size_t i = 0; i < pipeline->variable_count; i++) hold(&slots[i], &variables[i]);
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        uint64_t ignored;
        if (!pipeline->stages[i].folded && run_stage(pipeline, i, slots, misses ? &misses[i] : &ignored, arena, err))
            return td_fail_in_step(err, i, pipeline->stages[i].step.call.op->name);
    }
    TD_NEW(td_value, results, pipeline->outputs.count, arena, err);
    for (size_t i = 0; i < pipeline->outputs.count; i++) {
        const td_value *output = &pipeline->outputs.items[i];
        results[i].name = output->name;
        results[i].tensor = output->tensor.data ? output->tensor : slots[output->slot];
    }
    *outputs = (td_values){results, pipeline->outputs.count};
    return TD_OK;
}
