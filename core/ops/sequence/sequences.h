/* What the operators that take sequences can check before a run. */
#pragma once

#include "core/op/op.h"
#include "core/tensor/ragged.h"

/* Refuses an input that can never be sequences. Sets *rank to that of its concatenated rows, or TD_UNKNOWN_RANK. */
static inline td_status td_infer_sequences(td_call *call, size_t input, int *rank) {
    const td_tensor *x = call->in[input];
    *rank = td_sequences_rank(x);
    /* A vector whose size is not known yet may turn out to be the empty batch. */
    if (x->ragged || !(x->rank == 0 || (x->rank == 1 && x->data && x->shape[0]))) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s must be sequences, as in [[1,2],[3]] or with lengths, but is %s",
                         td_op_input_name(call->op, input).text, x->rank ? "a flat list" : "a scalar");
}
