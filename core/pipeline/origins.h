/* Which of a pipeline's inputs each value comes from, so that a count or a refusal can bear that input's name. */
#pragma once

#include "core/pipeline/bind/step.h"

enum { TD_FROM_NO_INPUT = -1, TD_FROM_SEVERAL_INPUTS = -2 };

typedef struct {
    int64_t input; /* its position, or one of the two above */
    /* The same for each position along axis 1, if the value comes from several and those are known; else NULL. */
    const int64_t *columns;
    size_t width;
} td_origin;

/* Gives one for each slot. Columns are followed through Stack, Concat, Gather and element-wise steps. */
td_status td_origins_find(td_origin **origins, td_steps steps, size_t variable_count, size_t slot_count,
                          td_arena *arena, td_error *err);

/* The one input behind what a step has refused; else negative. */
int64_t td_origin_of_fault(const td_origin *origins, const td_step *step, const td_error *err);

static inline td_origin td_origin_of_input(const td_origin *origins, const td_step *step, size_t input) {
    return td_step_reads_slot(step, input) ? origins[step->slots[input]] : (td_origin){TD_FROM_NO_INPUT};
}
