/* The Open Inference Protocol's infer request and reply, with Triton's binary tensor extension. */
#pragma once

#include "api/http/exchange.h"
#include "core/job/job.h"
#include "core/reply/result.h"

typedef struct {
    td_string name;
    td_place place;
    bool binary, chooses_form; /* if it does not, the request's choice holds */
    bool is_base64;
} td_requested_output;

/* What a request says of its reply. */
typedef struct {
    td_buffer requested; /* of td_requested_output; empty for all */
    bool binary_output;
} td_infer_options;

/* Whether a request's parameter of this name belongs to the protocol or to Triton, and so is never an arg. */
bool td_is_protocol_parameter(td_string name);

/* `json_size` is the header that gives the size of the JSON, or has NULL bytes. */
td_status td_read_infer_body(td_job *job, td_string body, td_string json_size, td_infer_options *options);
td_status td_reply_inference(td_exchange *exchange, const td_result *result, const td_infer_options *options,
                             td_error *err);
