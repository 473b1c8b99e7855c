/* The formats, and how a request chooses among them. A new format is one file and one row. */
#pragma once

#include "core/job/job.h"

typedef struct {
    const char *media_type;
    td_status (*decode)(td_job *job);
    td_status (*encode)(td_job *job, td_output *out); /* NULL if it is only for requests */
} td_codec;

extern const td_codec td_json_codec, td_safetensors_codec, td_npy_codec, td_multipart_codec;
/* Chosen by the route, whatever Content-Type and Accept say. */
extern const td_codec td_oip_codec;

const td_codec *td_request_codec(const td_job *job);
td_status td_reply_codec(const td_job *job, const td_codec *request, const td_codec **reply);

/* The value of `name` in a header such as `form-data; name="x"`, with no quotes; NULL bytes if it is absent. */
td_string td_header_parameter(td_string header, const char *name);
