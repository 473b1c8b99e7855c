/* Which of a pipeline's values its callers may see. Each constant is hidden, and all that is computed from one, but for
 * the pipeline's outputs: `x - mean` gives the mean away to anyone who sends a zero. An arg that holds values or text
 * counts as a constant. */
#pragma once

#include "core/pipeline/bind/step.h"

typedef struct {
    bool is_shown;
    uint64_t variables; /* that it is computed from: a bit for each, by its slot modulo 64 */
} td_lineage;

typedef struct {
    const td_lineage *slots; /* NULL if nothing is hidden */
    size_t variable_count;
} td_secrecy;

td_status td_secrecy_find(td_secrecy *secrecy, td_steps steps, size_t variable_count, size_t slot_count,
                          td_values outputs, td_arena *arena, td_error *err);

static inline bool td_hides_constants(const td_secrecy *secrecy) {
    return secrecy->slots != NULL;
}

static inline bool td_is_hidden(const td_secrecy *secrecy, size_t slot) {
    return secrecy->slots && !secrecy->slots[slot].is_shown;
}

/* Call it when a step has failed, with the run's tensors. If the step reads anything hidden, the reason keeps only the
 * pieces that are known to be harmless: names, the sizes of what is not computed from a constant, and an element that
 * the caller sent. So an operator need do nothing to keep a secret. */
void td_conceal_step_error(const td_secrecy *secrecy, const td_step *step, const td_tensor *tensors, td_error *err);
