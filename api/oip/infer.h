/* The Open Inference Protocol's infer request and reply, with Triton's binary tensor extension. */
#pragma once

#include "core/job/job.h"

typedef struct {
    td_string name;
    td_place place;
    bool binary, chooses_form; /* if it does not, the request's choice holds */
} td_requested_output;

td_status td_oip_decode(td_job *job);
