/* The formats of /v1, and how a request chooses among them. A new format is a reader, a writer and a row. */
#pragma once

#include "api/http/request.h"
#include "core/job/body.h"
#include "core/job/result.h"

typedef struct {
    const char *media_type;
    td_body_reader *read;    /* NULL for multipart, which needs its header too */
    td_result_writer *write; /* NULL if it is only for requests */
} td_codec;

/* `body` is decompressed. */
const td_codec *td_request_codec(const td_request *request, td_string body);
td_status td_read_body(td_job *job, const td_request *request, const td_codec *codec, td_string body);
td_status td_reply_codec(const td_request *request, const td_codec *of_request, const td_codec **reply, td_error *err);
