/* Where a run counts the keys that were not in a vocabulary. A step that has one gets a counter for each input that
 * alone feeds it or one of its columns, and one for the rest. */
#pragma once

#include "core/pipeline/origins.h"

typedef struct {
    size_t step;
    int64_t input; /* its position; negative if there is no one input */
} td_miss_counter;

typedef struct {
    size_t first, count;     /* the step's counters */
    const size_t *of_column; /* if it has several: the counter for each position along axis 1 */
    size_t width;
} td_step_counters;

typedef struct {
    const td_miss_counter *items;
    size_t count;
    const td_step_counters *steps;
} td_miss_counters;

td_status td_miss_counters_make(td_miss_counters *counters, td_steps steps, const td_origin *origins, td_arena *arena,
                                td_error *err);

/* Sets the counts of a step that has just run and has `missed` keys in all. `tensors` are the run's, by slot. */
void td_count_misses(const td_step_counters *own, const td_step *step, const td_tensor *tensors, uint64_t missed,
                     uint64_t *counts);
