/* The args min_n and max_n, which the operators for n-grams share. */
#pragma once

#include "core/op/op.h"

#include <inttypes.h>

enum { TD_MIN_N, TD_MAX_N }; /* the operator's first */

static inline int64_t td_max_n(const td_call *call) {
    return call->args[call->args[TD_MAX_N].given ? TD_MAX_N : TD_MIN_N].integer;
}

static inline td_status td_check_ngram_range(td_call *call) {
    if (td_max_n(call) >= call->args[TD_MIN_N].integer) return TD_OK;
    return td_fail_arg(call, TD_MAX_N, TD_ERR_ARG, "max_n is %" PRId64 ", which is less than min_n, %" PRId64,
                       td_max_n(call), call->args[TD_MIN_N].integer);
}

/* Each n gives one fewer than the n before it. */
static inline uint64_t td_count_ngrams(int64_t length, int64_t shortest, int64_t longest) {
    if (length < shortest) return 0;
    if (longest > length) longest = length;
    uint64_t most = (uint64_t)(length - shortest + 1), fewest = (uint64_t)(length - longest + 1);
    return td_size_mul(most + fewest, most - fewest + 1) / 2;
}
