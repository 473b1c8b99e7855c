/* The proof that a row-wise pipeline keeps its records apart: core/op/track.h, applied to each step in turn. */
#pragma once

#include "core/op/track.h"
#include "core/pipeline/bind/step.h"

/* What the types left open, for each run to prove. */
typedef struct {
    const bool *reaches_output; /* for each step: no other can change a result. NULL if nothing is left open */
    size_t most_inputs;         /* of any step */
    const td_spread *spreads;   /* by slot, as far as the types show */
    bool covers_all_steps;      /* even those that reach no output keep the records apart, so a batch can be cut */
} td_open_proof;

/* At load. The first `variable_count` slots have a row for each record. */
td_status td_prove_row_wise(td_open_proof *open, td_steps steps, size_t variable_count, size_t slot_count,
                            td_values outputs, td_arena *arena, td_error *err);

bool td_has_row_for_each_record(td_spread spread);

/* The state of a proof, at load or in a run. */
typedef struct {
    td_spread *spreads; /* by slot */
    td_spread *of_inputs;
    const td_tensor **inputs;
    int64_t records;
    bool needs_run;
    td_arena *arena; /* in a run, not the runner's, which drops what no tensor points to */
    td_error *err;
} td_prover;

td_status td_prover_start(td_prover *prover, const td_open_proof *open, size_t variable_count, size_t slot_count,
                          int64_t records, td_arena *arena, td_error *err);
/* After the step has run, and before its inputs are released. `tensors` are by slot, or at load NULL. */
td_status td_prover_step(td_prover *prover, const td_step *step, td_tensor *tensors);
td_status td_prover_finish(td_prover *prover, td_values outputs);
