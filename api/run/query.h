/* What a URL's query adds to a job: layout, op, args as JSON, or single args. */
#pragma once

#include "core/job/job.h"

td_status td_query_decode(td_job *job);
