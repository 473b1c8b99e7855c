/* The operators of the functions in core/kernels/math. */
#pragma once

#include "core/kernels/math/functions.h"
#include "core/op/elementwise.h"

/* As TD_ELEMENTWISE, for the function `id` of td_functions. */
#define TD_FUNCTION_OPERATOR(id, form, docs, ...)                                                                      \
    static td_status id##_run(td_call *call) {                                                                         \
        return td_broadcast_run(call, (td_map){td_selected_functions()->id[call->in[0]->dtype]});                      \
    }                                                                                                                  \
    const td_op td_op_##id = {__VA_ARGS__, TD_SIGNATURE(TD_SIGNATURE_##form, TD_FLOATS, TD_SPREAD docs),               \
                              .approximate = true, .run = id##_run}

/* These end a `reference`, after the names of the libraries' functions. */
#define TD_WITHIN_ULPS(ulps) ", but not bit for bit: results are within " #ulps " ulp of the true value."
#define TD_NEARLY_ROUNDED TD_WITHIN_ULPS(0.6) TD_ON_EVERY_PROCESSOR
#define TD_ON_EVERY_PROCESSOR " Every processor gives the same bits."
