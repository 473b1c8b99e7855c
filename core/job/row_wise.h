/* Runs a pipeline whose records do not depend on each other. */
#pragma once

#include "core/reply/result.h"
#include "core/rows/inputs.h"

/* Runs the stored pipeline on the tensors that td_inputs_match gave. If a step refuses a value, the error is that of
 * the first record at fault; or, if the job skips bad records, the result lists them and has rows for the others. */
td_status td_run_row_wise(td_inputs *inputs, td_tensor *tensors, td_result *result);
