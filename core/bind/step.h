/* An operator bound to its inputs and args. Binding checks all that can be known without a run. */
#pragma once

#include "core/bind/match.h"

/* Read-only once bound, so threads can share it. */
typedef struct {
    td_call call;         /* inputs with no data are types, to be replaced at each run */
    const size_t *slots;  /* where a run finds those */
    td_tensor *out_types; /* dtype, `ragged` and rank of each output */
    bool constant;        /* every input has its data */
} td_step;

td_status td_step_bind(td_step *step, const td_invocation *invocation, td_arena *arena, td_error *err);

/* Fills `out`, which has room for TD_MAX_OUTPUTS. `slots` may be NULL for a constant step. */
td_status td_step_run(const td_step *step, const td_tensor *slots, td_tensor *out, uint64_t *misses, td_arena *arena,
                      td_error *err);
