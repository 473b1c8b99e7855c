/* Runs a decoded job, whatever its format and route, and sets its outputs. */
#pragma once

#include "core/job/job.h"

td_status td_job_execute(td_job *job);
