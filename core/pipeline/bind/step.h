/* A step is an operator bound to its inputs and args. Binding checks all that can be known without a run. */
#pragma once

#include "core/pipeline/bind/match.h"

/* Read-only once bound, so threads can share it. */
typedef struct td_step {
    td_call call;               /* what each run starts from; `out` has the outputs' types */
    const size_t *slots;        /* for each input that is only a type, where a run finds its tensor */
    bool constant;              /* every input has its values */
    bool folded;                /* it ran when its pipeline was compiled, and its outputs are constants */
    size_t first_slot;          /* of its outputs, in its pipeline */
    const struct td_step *twin; /* see bare_integers.h; NULL if it has no inferred integers */
    bool needs_twin_check;
} td_step;

typedef struct {
    const td_step *items;
    size_t count;
    const bool *left_out; /* of a plan; NULL if none is */
} td_steps;

td_status td_step_bind(td_step *step, const td_op *op, const td_given *given, td_arena *arena, td_error *err);

/* Checks and charges for the inputs, and calls the operator. It releases nothing: the runner does that.
 * `out` has room for TD_MAX_OUTPUTS. `slots` may be NULL for a constant step. */
td_status td_step_call(const td_step *step, td_tensor *slots, td_tensor *out, uint64_t *misses, td_arena *arena,
                       td_error *err);

/* The same as a plan has it: the first output is in `dtype`, and lies in `join` unless that is NULL. */
td_status td_step_call_as(const td_step *step, td_dtype dtype, const td_join *join, td_tensor *slots, td_tensor *out,
                          uint64_t *misses, td_arena *arena, td_error *err);

/* Whether the input comes from a slot at each run, being neither omitted nor a constant. */
static inline bool td_step_reads_slot(const td_step *step, size_t input) {
    return step->call.in[input] && td_is_type(step->call.in[input]);
}

static inline bool td_step_gives_inferred_integers(const td_step *step, size_t output) {
    return step->twin && step->twin->call.out[output].dtype == TD_FLOAT64 &&
           td_dtype_in(step->call.out[output].dtype, TD_INTEGERS);
}
