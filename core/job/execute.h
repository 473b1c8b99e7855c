/* Runs a job, whatever format it came in. */
#pragma once

#include "core/job/job.h"
#include "core/job/result.h"

td_status td_job_execute(td_job *job, td_result *result);

/* Adds a result's counts to its stored pipeline's. Call it once the job can no longer be deferred and run again. */
void td_job_count(const td_job *job, const td_result *result);
