/* Takes a run of a row-wise pipeline past its bad records, so that each step works on the good ones about once.
 *
 * When a step refuses, that step alone looks for the records at fault. It then runs with a good record standing in for
 * each, so that all the run's tensors keep their rows. The caller drops the bad records' rows from the outputs. */
#pragma once

#include "core/memory/buffer.h"
#include "core/pipeline/misses.h"
#include "core/pipeline/records.h"
#include "core/pipeline/runner.h"
#include "core/pipeline/secrecy.h"

typedef struct td_sifter {
    int64_t records;
    bool *is_bad; /* for each record */
    /* Gets each bad record once, with its refusal in the run's error. It must not allocate in the run's arena. */
    td_status (*reject)(void *context, int64_t row);
    void *context;
    td_arena *lasting; /* not the run's, which drops what no tensor points to. Outputs may lie in it. */

    /* The run's own: */
    const td_secrecy *secrecy;
    const td_spread *spreads; /* by slot */
    td_buffer counted;        /* the steps that have had misses, with their inputs */
    bool *is_pinned;          /* for each slot, whether one of those reads it */
    size_t slot_count;
} td_sifter;

/* As td_runner_step, and then the step's proof if there is a prover. A failure need not be that of any record: the step
 * may not see a row for each, or may not say which is at fault. The records that were rejected until then are bad in
 * any case. */
td_status td_sift_step(td_sifter *sifter, const td_runner *runner, const td_action *action, td_prover *prover,
                       uint64_t *misses);
/* After the last step, takes the bad records' share out of each step's misses. */
td_status td_sift_misses(td_sifter *sifter, const td_runner *runner, const td_miss_counters *counters,
                         uint64_t *misses);
