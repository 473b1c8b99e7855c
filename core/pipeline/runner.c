#include "core/pipeline/runner.h"

td_status td_runner_step(const td_runner *runner, const td_action *action, uint64_t *misses) {
    const td_step *step = action->step;
    td_scope scope = td_scope_open(runner->arena, runner->first_block);
    /* A constant or omitted input names some slot too. That only widens the search for the outputs' blocks. */
    scope.holdings = runner->holdings;
    scope.slots = step->slots;
    scope.input_count = step->call.input_count;

    td_tensor results[TD_MAX_OUTPUTS];
    td_join join = action->join;
    join.matrix = &runner->tensors[action->join_slot];
    TD_TRY(td_step_call_as(step, action->dtype, action->join_slot ? &join : NULL, runner->tensors, results, misses,
                           runner->arena, runner->err));
    for (size_t i = 0; i < step->call.output_count; i++) {
        size_t slot = step->first_slot + i;
        runner->tensors[slot] = results[i];
        TD_TRY(td_scope_hold(&scope, &results[i], &runner->holdings[slot], runner->err));
    }
    td_scope_close(&scope);
    return TD_OK;
}
