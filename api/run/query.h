/* What a URL adds to a job: the operator or pipeline in its path; and from its query the reply's options, op, args as
 * JSON, or single args. */
#pragma once

#include "api/http/exchange.h"
#include "core/job/job.h"
#include "core/reply/result.h"

/* A job for the operator or pipeline that the exchange has found, if any. */
td_job td_job_of_path(td_exchange *exchange, td_error *err);

td_status td_read_query(td_job *job, const td_request *request, td_layout *layout);
