/* How a request of /v1 chooses among the formats, by Content-Type and Accept. */
#pragma once

#include "api/http/request.h"
#include "core/job/formats.h"

/* `body` is decompressed. Read it with td_read_body, since the format may be multipart, which has no `read`. */
const td_format *td_request_format(const td_request *request, td_string body);
td_status td_read_body(td_job *job, const td_request *request, const td_format *format, td_string body);
/* A format of records is passed over where the job has none, unless nothing else is accepted. */
td_status td_reply_format(const td_job *job, const td_request *request, const td_format *of_request,
                          const td_format **reply);
