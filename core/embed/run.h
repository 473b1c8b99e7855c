/* One call of the engine in the caller's process: start, fill `job`, execute, keep the outputs, end.
 * It has no deadline. Any number may go on at once, each on one thread at a time. */
#pragma once

#include "core/embed/loaded.h"
#include "core/job/execute.h"

/* It points into itself, so it must not move. */
typedef struct {
    td_arena arena;
    td_error err;
    td_job job;
    td_result result; /* may point into the arena, the inputs or the pipeline: see keep.h */
} td_run;

/* With no `loaded`, the job names an operator or steps. `should_stop` may be NULL; it gives TD_ERR_TIMEOUT. */
void td_run_start(td_run *run, const td_loaded *loaded, td_stop_check *should_stop, void *context);
td_status td_run_execute(td_run *run);
/* Call it once, with the status of whichever stage failed. Completes run->err, and returns its code. TD_OK passes. */
td_status td_run_explain(td_run *run, td_status status);
void td_run_end(td_run *run);
