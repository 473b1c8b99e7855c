/* The outputs that a caller wants of a stored pipeline. */
#pragma once

#include "core/job/job.h"

/* Appends to a buffer of td_string what `text` names: one output if that is its label, or else those between commas. */
td_status td_list_outputs(const td_job *job, td_string text, td_buffer *labels);
/* From now on, the job's stored pipeline has only these outputs. */
td_status td_job_select_outputs(td_job *job, const td_buffer *labels);
