#include "core/pipeline/passes/footprint.h"
#include "core/pipeline/passes/fusion.h"
#include "core/pipeline/passes/plan.h"

/* So that a long pipeline needs no more memory than a short one. */
static td_status find_lifetimes(td_plan *plan, td_arena *arena, td_error *err) {
    (void)arena, (void)err;
    for (size_t i = 0; i < plan->action_count; i++) {
        const td_step *step = plan->actions[i].step;
        for (size_t input = 0; input < step->call.input_count; input++)
            if (td_step_reads_slot(step, input)) plan->last_use[step->slots[input]] = i;
        for (size_t output = 0; output < step->call.output_count; output++)
            plan->last_use[step->first_slot + output] = i;
    }
    for (size_t i = 0; i < plan->outputs.count; i++) plan->last_use[plan->outputs.items[i].slot] = SIZE_MAX;
    return TD_OK;
}

static td_status (*const passes[TD_PASS_COUNT])(td_plan *plan, td_arena *arena, td_error *err) = {
    [TD_PASS_CASTS] = td_fuse_casts,
    [TD_PASS_JOINS] = td_fuse_joins,
    [TD_PASS_LIFETIMES] = find_lifetimes,
    [TD_PASS_BLOCKS] = td_find_footprint,
};

td_status td_plan_make(td_plan *plan, td_steps steps, size_t slot_count, td_values outputs, unsigned switches,
                       td_arena *arena, td_error *err) {
    TD_NEW(td_action, actions, steps.count, arena, err);
    TD_NEW(size_t, last_use, slot_count, arena, err);
    *plan = (td_plan){.actions = actions, .slot_count = slot_count, .outputs = outputs, .last_use = last_use};
    for (size_t slot = 0; slot < slot_count; slot++) last_use[slot] = SIZE_MAX;
    for (size_t i = 0; i < steps.count; i++) {
        const td_step *step = &steps.items[i];
        if (!step->folded && !(steps.left_out && steps.left_out[i]))
            actions[plan->action_count++] = td_action_of(step, i);
    }
    for (td_pass pass = 0; pass < TD_PASS_COUNT; pass++)
        if (switches & TD_PASS(pass)) TD_TRY(passes[pass](plan, arena, err));
    return TD_OK;
}
