/* Matches a job's inputs, from any format, to a stored pipeline's declarations. */
#pragma once

#include "core/job/job.h"

/* Fills a tensor for each declared input, taking defaults for the missing ones. */
td_status td_bind_declared_inputs(td_job *job, td_tensor *tensors);
