#include "core/embed/run.h"

#include "core/embed/process.h"

void td_run_start(td_run *run, const td_loaded *loaded, td_stop_check *should_stop, void *context) {
    run->arena = td_process_run_arena();
    run->arena.work.stopper = (td_stopper){.check = should_stop, .context = context};
    run->err = (td_error){.record = -1};
    run->job = td_job_start(loaded ? td_loaded_stored(loaded) : NULL, &run->arena, &run->err);
    run->result = (td_result){0};
}

td_status td_run_execute(td_run *run) {
    return td_job_execute(&run->job, &run->result);
}

td_status td_run_explain(td_run *run, td_status status) {
    if (status == TD_OK) return TD_OK;
    status = td_job_explain(&run->job, status);
    /* A stop during the search for a refusal's cause leaves that refusal in `err`, but the caller wants the stop. */
    if (run->arena.work.stopper.stopped) return td_work_poll(&run->arena.work, &run->err);
    run->err.advice = TD_NO_ADVICE; /* all of it is for a client of the service */
    return status;
}

void td_run_end(td_run *run) {
    td_arena_release(&run->arena);
}
