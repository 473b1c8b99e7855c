/* Pipelines put together in C, with operators of the tests' own that make a wrong lifetime show. */
#pragma once

#include "core/pipeline/pipeline.h"
#include "tests/support/testing.h"

enum { TRIAL_MAX_INPUTS = 11, TRIAL_MAX_OPS = 11 };

/* Copies its input, offsets and text included, into memory that the run owns and will release. */
extern const td_op trial_copy;
/* Takes no input, and overwrites all the memory that has been released. */
extern const td_op trial_scribble;

/* Fills every block in the cache with `byte`. */
void scribble_on_cache(td_memory *memory, int byte);

typedef struct {
    td_arena *arena;
    td_value variables[TRIAL_MAX_INPUTS];
    td_tensor tensors[TRIAL_MAX_INPUTS];
    size_t variable_count;
    td_step_source *steps;
    size_t step_count, value_count;
    const td_op *ops[TRIAL_MAX_OPS + 1]; /* that the steps use; ends with NULL */
    bool row_wise;
} trial_pipeline;

trial_pipeline trial_start(td_arena *arena, size_t most_steps);
/* These two give values new names. A variable's type is that of its tensor, with no sizes. */
td_reference trial_variable(trial_pipeline *trial, const td_tensor *tensor);
/* Returns the names of all the operator's outputs. */
const td_reference *trial_step(trial_pipeline *trial, const td_op *op, const td_reference *inputs, size_t input_count,
                               td_values args);
#define TRIAL_STEP(trial, op, ...)                                                                                     \
    (*trial_step(trial, op, (td_reference[]){__VA_ARGS__}, COUNT(((td_reference[]){__VA_ARGS__})), (td_values){0}))

/* Adds a last step that scribbles, and compiles. */
td_status trial_compile(trial_pipeline *trial, td_references outputs, td_pipeline *pipeline, td_error *err);

/* The members of a JSON object, as values. */
td_values values_from_json(td_string object, td_arena *arena);
/* Bit for bit; strings by their text. */
bool same_tensor(const td_tensor *a, const td_tensor *b);
