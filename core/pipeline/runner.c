#include "core/pipeline/runner.h"

td_status td_runner_step(const td_runner *runner, const td_step *step, uint64_t *misses) {
    td_scope scope = td_scope_open(runner->arena, runner->first_block);
    /* A constant or omitted input names some slot too. That only widens the search for the outputs' blocks. */
    scope.holdings = runner->holdings;
    scope.slots = step->slots;
    scope.input_count = step->call.input_count;

    td_tensor results[TD_MAX_OUTPUTS];
    TD_TRY(td_step_call(step, runner->tensors, results, misses, runner->arena, runner->err));
    for (size_t i = 0; i < step->call.output_count; i++) {
        size_t slot = step->first_slot + i;
        runner->tensors[slot] = results[i];
        TD_TRY(td_scope_hold(&scope, &results[i], &runner->holdings[slot], runner->err));
    }
    td_scope_close(&scope);
    return TD_OK;
}
