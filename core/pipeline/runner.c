#include "core/pipeline/runner.h"

static td_status call_action(const td_runner *runner, const td_action *action, td_tensor *results, uint64_t *misses) {
    td_join own, *join = NULL;
    if (action->join_slot) {
        own = action->join;
        own.matrix = &runner->tensors[action->join_slot];
        join = &own;
    }
    return td_step_call_as(action->step, action->dtype, join, runner->tensors, results, misses, runner->arena,
                           runner->err);
}

td_status td_runner_step(const td_runner *runner, const td_action *action, uint64_t *misses) {
    const td_step *step = action->step;
    td_scope scope = td_scope_open(runner->arena, runner->first_block);
    /* A constant or omitted input names some slot too. That only widens the search for the outputs' blocks. */
    scope.holdings = runner->holdings;
    scope.slots = step->slots;
    scope.input_count = step->call.input_count;

    td_tensor results[TD_MAX_OUTPUTS];
    TD_TRY(call_action(runner, action, results, misses));
    for (size_t i = 0; i < step->call.output_count; i++) {
        size_t slot = step->first_slot + i;
        runner->tensors[slot] = results[i];
        TD_TRY(td_scope_hold(&scope, &results[i], &runner->holdings[slot], runner->err));
    }
    td_scope_close(&scope);
    return TD_OK;
}
