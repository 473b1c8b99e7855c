/* Runs a job, whatever format it came in. */
#pragma once

#include "core/job/job.h"
#include "core/reply/result.h"

/* Call it before a body is read. A pipeline's jobs cost much the same for each byte, so this defers one that is likely
 * to outgrow its allowance, which would otherwise run partly twice. */
td_status td_job_foresee(td_job *job, size_t body_size);

td_status td_job_execute(td_job *job, td_result *result);

/* Adds a result's counts to its stored pipeline's. Call it once the job can no longer be deferred and run again. */
void td_job_count(const td_job *job, const td_result *result);
