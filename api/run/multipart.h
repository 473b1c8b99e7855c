/* multipart/form-data, split in place: the parts are views of the body. */
#pragma once

#include "core/job/job.h"

td_status td_read_multipart_body(td_job *job, td_string body, td_string content_type);
