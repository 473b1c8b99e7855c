/* Kept fields that a body gives as columns or tensors, and not in its records. */
#pragma once

#include "core/job/job.h"

/* Takes those that are typed tensors. Call it before the inputs are matched, which changes them. */
td_status td_keep_tensors(td_job *job);

/* Once the records are counted, gives each its row of every such column. */
td_status td_spread_kept_columns(td_inputs *inputs);
