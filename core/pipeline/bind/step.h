/* A step is an operator bound to its inputs and args. Binding checks all that can be known without a run. */
#pragma once

#include "core/pipeline/bind/match.h"

/* Read-only once bound, so threads can share it. */
typedef struct {
    td_call call;        /* what each run starts from; `out` has the outputs' types */
    const size_t *slots; /* for each input that is only a type, where a run finds its tensor */
    bool constant;       /* every input has its values */
    bool folded;         /* it was run when its pipeline was compiled, and its outputs are constants */
    size_t first_slot;   /* of its outputs, in its pipeline */
    size_t join_slot;    /* for a join's parts and its Concat, that of the join; or else 0, which is never one */
} td_step;

td_status td_step_bind(td_step *step, const td_op *op, const td_given *given, td_arena *arena, td_error *err);

/* Checks and charges for the inputs, and calls the operator. It releases nothing: that is the runner's part.
 * `out` has room for TD_MAX_OUTPUTS. `slots` may be NULL for a constant step. */
td_status td_step_call(const td_step *step, td_tensor *slots, td_tensor *out, uint64_t *misses, td_arena *arena,
                       td_error *err);

/* Whether the input comes from a slot at each run, being neither omitted nor a constant. */
static inline bool td_step_reads_slot(const td_step *step, size_t input) {
    return step->call.in[input] && td_is_type(step->call.in[input]);
}
