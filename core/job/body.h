/* Reads a whole body into a job. The body must last as long as the job's result. */
#pragma once

#include "core/job/job.h"

typedef td_status td_body_reader(td_job *job, td_string body);
td_body_reader td_read_arrow_body, td_read_npy_body, td_read_safetensors_body;

/* Adds a .npy file as one input. With NULL bytes in `name`, it goes by position. */
td_status td_read_npy_input(td_job *job, td_string name, td_string file);
