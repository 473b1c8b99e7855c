/* Reads a JSON body: a request's object or, for a stored pipeline, records in any of their forms. */
#pragma once

#include "core/job/body.h"

td_body_reader td_read_json_body, td_read_json_lines_body;

/* Whether a body is an object with "inputs" or "records", and so JSON whatever type it was sent as. */
td_status td_is_json_request(td_job *job, td_string body, bool *is_request);
