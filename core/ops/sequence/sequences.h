/* What the operators that take sequences share. */
#pragma once

#include "core/op/op.h"
#include "core/tensor/ragged.h"

/* Refuses an input that can never be sequences. Sets *rank to that of its concatenated rows, or TD_UNKNOWN_RANK. */
static inline td_status td_infer_sequences(td_call *call, size_t input, int *rank) {
    const td_tensor *x = call->in[input];
    *rank = td_sequences_rank(x);
    /* A vector is the empty batch if it has no items, which is not known until its values are. */
    bool is_flat_list = !x->ragged && x->rank == 1 && !td_is_type(x) && x->shape[0] > 0;
    if (x->rank != 0 && !is_flat_list) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s must be sequences, as in [[1,2],[3]] or with lengths, but is %s",
                         td_op_input_name(call->op, input).text, is_flat_list ? "a flat list" : "a scalar");
}

/* One element of `dtype`: 0, false or "". */
static inline const void *td_zero_element(td_dtype dtype) {
    static const int64_t zero = 0;
    static const td_string empty = {"", 0};
    if (dtype == TD_STRING) return &empty;
    return &zero;
}
