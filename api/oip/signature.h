/* A model's inputs and outputs as the Open Inference Protocol sees them: flat, each with one dtype. */
#pragma once

#include "api/http/exchange.h"
#include "core/memory/buffer.h"

typedef struct {
    td_string name;
    td_tensor type; /* -1 is any size */
    bool optional;
} td_model_tensor;

typedef struct {
    td_buffer inputs, outputs; /* of td_model_tensor; a ragged one is there once */
} td_signature;

/* Of the exchange's pipeline or operator. An operator takes many dtypes and ranks, which the protocol cannot say, so it
 * shows those of its example. */
td_status td_signature_of(td_exchange *exchange, td_signature *signature, td_error *err);
