/* A request that is partly typed tensors and partly JSON, as the Python package sends one. */
#pragma once

#include "core/job/job.h"

/* The tensors are the job's inputs so far, and `json` is a JSON body, or is empty. In a table, the tensors are columns
 * that are named as a record's fields are, and `json` has the other columns as records. */
td_status td_read_mixed_body(td_job *job, td_string json, bool is_table);
