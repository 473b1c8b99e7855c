/* What a run does. Passes derive it from bound steps, which they leave as they are for messages, metrics and the
 * explorer. No pass changes a result, or which step fails. */
#pragma once

#include "core/op/join.h"
#include "core/pipeline/bind/step.h"

/* One step, as the plan has it run. */
typedef struct {
    const td_step *step;
    size_t number;    /* of the step */
    td_dtype dtype;   /* of its first output */
    size_t join_slot; /* where the join lies that it writes to; or else 0, which is never one */
    td_join join;     /* but for `matrix`, which each run has its own of */
} td_action;

/* The step as it is bound. */
static inline td_action td_action_of(const td_step *step, size_t number) {
    return (td_action){step, number, step->call.out->dtype};
}

/* An estimate of bytes for one record: `fixed`, and `open` for each element along sizes that the types leave open. */
typedef struct {
    double fixed, open;
} td_record_bytes;

/* What the size of a block of rows follows from: see footprint.h. If it is all zeros, every batch runs whole. */
typedef struct {
    td_record_bytes written, peak, outputs; /* by all the actions; alive at once; and left at the end */
    double constant_bytes;
    size_t calls;
} td_footprint;

typedef struct {
    td_action *actions;
    size_t action_count, slot_count;
    td_values outputs; /* each a type and a slot, or a constant */
    size_t *last_use;  /* for each slot, the action after which it is released; SIZE_MAX if it never is */
    td_footprint footprint;
} td_plan;

/* In their order. Lifetimes follow the passes that change who reads what, and the size of blocks follows from them. */
typedef enum { TD_PASS_CASTS, TD_PASS_JOINS, TD_PASS_LIFETIMES, TD_PASS_BLOCKS, TD_PASS_COUNT } td_pass;

#define TD_PASS(pass) (1U << (pass))
enum { TD_ALL_PASSES = TD_PASS(TD_PASS_COUNT) - 1 };

/* Plans to run `steps` for `outputs`, with the passes whose switches are set. Any number of plans can share steps. */
td_status td_plan_make(td_plan *plan, td_steps steps, size_t slot_count, td_values outputs, unsigned switches,
                       td_arena *arena, td_error *err);
