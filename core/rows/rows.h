/* JSON for a stored pipeline, in which rows may be missing. Records, and columns with nulls, are rewritten as plain
 * columns with the defaults filled in, so that there is only one tensor reader. */
#pragma once

#include "core/job/job.h"

/* A td_json_visit for a member of "inputs"; its context is the td_job. */
td_status td_read_column(td_json *json, const td_place *place, void *context);
/* Adds an input for each field that the records have, and sets the job's record count. */
td_status td_read_records(td_job *job, td_json *json);

/* The input's default: whole, or for each of `rows`. */
td_status td_default_value(td_job *job, const td_declaration *input, int64_t rows, td_value *value);

/* The declared input that a place names or counts to. NULL, with TD_OK, if the pipeline ignores unknown ones. */
td_status td_find_declaration(const td_job *job, const td_place *place, const td_declaration **input);
