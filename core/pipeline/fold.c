#include "core/pipeline/fold.h"

enum { MOST_WORK = 1 << 30 }; /* of one step. The clock has no say, so every machine folds the same steps */

static void release_arena(void *arena) {
    td_arena_release(arena);
}

td_status td_folds_start(td_folds *folds, size_t slot_count, size_t memory, td_arena *arena, td_error *err) {
    TD_NEW(td_tensor, tensors, slot_count, arena, err);
    TD_NEW(td_holding, holdings, slot_count, arena, err);
    TD_NEW(bool, kept, slot_count, arena, err);
    TD_NEW(td_arena, own, 1, arena, err);
    *own = td_arena_make(arena->memory, memory);
    *folds = (td_folds){{tensors, holdings, own->serial, own, err}, kept};
    return td_arena_adopt(arena, own, release_arena, 0, err);
}

static td_status try_to_run(const td_runner *runner, td_step *step) {
    td_arena *arena = runner->arena, mark = *arena;
    arena->work.allowance = td_size_add(arena->work.charged, MOST_WORK);
    uint64_t misses;
    td_action action = td_action_of(step, 0);
    td_status status = td_runner_step(runner, &action, &misses);
    step->folded = status == TD_OK;
    if (status != TD_DEFERRED && status != TD_ERR_TOO_LARGE) return status;
    td_arena_rewind(arena, &mark);
    memset(&runner->holdings[step->first_slot], 0, step->call.output_count * sizeof(td_holding));
    return TD_OK;
}

static void release_if_dead(td_folds *folds, size_t slot, size_t number, const size_t *last_use) {
    if (last_use[slot] == number && !folds->kept[slot])
        td_holding_release(&folds->runner.holdings[slot], folds->runner.arena);
}

td_status td_folds_offer(td_folds *folds, td_step *step, size_t number, const size_t *last_use) {
    if (step->constant) TD_TRY(try_to_run(&folds->runner, step));
    for (size_t i = 0; i < step->call.input_count; i++) {
        if (!step->call.in[i]) continue;
        if (!step->folded) folds->kept[step->slots[i]] = true;
        release_if_dead(folds, step->slots[i], number, last_use);
    }
    for (size_t i = 0; i < step->call.output_count; i++) release_if_dead(folds, step->first_slot + i, number, last_use);
    return TD_OK;
}
