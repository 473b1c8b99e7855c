/* Steps over named values. Compiling checks all that needs no request; the result is read-only, so threads share it. */
#pragma once

#include "core/pipeline/misses.h"
#include "core/pipeline/passes/plan.h"
#include "core/pipeline/records.h"
#include "core/pipeline/secrecy.h"

enum { TD_MAX_STEPS = 10000, TD_LONGEST_LABEL = 1024 };

typedef struct {
    td_string name; /* NULL bytes if omitted */
    td_place place; /* its key, if any, is the operator's name for the input, or the pipeline's label for the output */
} td_reference;

typedef struct {
    const td_reference *items;
    size_t count;
} td_references;

/* A step as it is written, before its names are looked up. */
typedef struct {
    td_string op;
    td_references inputs, outputs;
    td_values args;
    const td_place *place;
    td_string written_args; /* as JSON; NULL bytes if there are none */
} td_step_source;

typedef struct {
    td_values variables; /* types, whose tensors each run is given */
    td_values constants;
    const td_step_source *steps;
    size_t step_count;
    td_references outputs;
    const td_op *const *own_ops; /* the caller's operators, found before the registry's. NULL, or ends with NULL */
    size_t fold_memory;          /* for steps of constants, which then run once, now; 0 if the pipeline runs once */
    bool row_wise;               /* see records.h */
} td_pipeline_source;

/* Each variable, constant and step output has a number, its slot. */
typedef struct {
    td_step *steps;
    size_t step_count;
    size_t variable_count, slot_count;
    td_values outputs;             /* each a type and a slot, or a constant */
    const td_step_source *sources; /* of the steps */
    td_values values;              /* by slot. A folded one lasts only if a step that is not folded reads it */
    td_index names;                /* of the values */
    td_index labels;               /* of the outputs */
    td_plan plan;
    td_open_proof open_proof;       /* of a row-wise pipeline */
    td_secrecy secrecy;             /* nothing is hidden, unless whoever loads the pipeline sets this */
    td_miss_counters miss_counters; /* none, unless whoever loads the pipeline makes them */
    td_origin *origins;             /* by slot; the same holds */
} td_pipeline;

td_status td_pipeline_compile(td_pipeline *pipeline, const td_pipeline_source *source, td_arena *arena, td_error *err);

/* Follows the plan. If the pipeline is row-wise, all the variables have as many rows.
 * `misses`, unless NULL, gets a count for each of `miss_counters`. */
td_status td_pipeline_run(const td_pipeline *pipeline, const td_tensor *variables, td_values *outputs, uint64_t *misses,
                          td_arena *arena, td_error *err);

/* The same for a row-wise pipeline, past its bad records: see sifting.h. Its refusals are not fit to be shown. */
struct td_sifter;
td_status td_pipeline_sift(const td_pipeline *pipeline, const td_tensor *variables, struct td_sifter *sifter,
                           td_values *outputs, uint64_t *misses, td_arena *arena, td_error *err);

/* Runs one operator as a pipeline's step is run, but with no step in its messages. Inputs go by name, or by position
 * if they have none. The outputs are all of the operator's, under its names for them. */
td_status td_run_op(const td_op *op, td_values inputs, td_values args, td_values *outputs, td_arena *arena,
                    td_error *err);
