/* Steps over named values. Compiling checks all that needs no request; the result is read-only, so threads share it. */
#pragma once

#include "core/bind/step.h"

enum { TD_MAX_STEPS = 10000 };

typedef struct {
    td_string name; /* NULL bytes if omitted */
    td_place place; /* its key, if any, is the operator's name for the input */
} td_reference;

typedef struct {
    const td_reference *items;
    size_t count;
} td_references;

typedef struct {
    td_string op;
    td_references inputs, outputs;
    td_values args;
    const td_place *place;
} td_step_source;

typedef struct {
    td_values variables; /* types, whose tensors each run is given */
    td_values constants;
    const td_step_source *steps;
    size_t step_count;
    td_references outputs;
    bool reused; /* so a step of constants alone is worth running now */
} td_pipeline_source;

typedef struct {
    td_step step;
    size_t first_slot; /* of its outputs */
    bool folded;       /* they are constants */
} td_stage;

typedef struct {
    td_stage *stages;
    size_t stage_count;
    size_t variable_count, slot_count;
    size_t *last_use;  /* the last stage that reads each slot */
    td_values outputs; /* each a type and a slot, or a constant */
} td_pipeline;

td_status td_pipeline_compile(td_pipeline *pipeline, const td_pipeline_source *source, td_arena *arena, td_error *err);

/* `misses`, unless NULL, gets each step's count of keys that were not in its vocabulary. */
td_status td_pipeline_run(const td_pipeline *pipeline, const td_tensor *variables, td_values *outputs, uint64_t *misses,
                          td_arena *arena, td_error *err);

/* Puts the step's number and operator before the message. */
td_status td_fail_in_step(td_error *err, size_t step, const char *op);
