/* A stable sort by 64-bit keys, which no choice of keys makes slow. */
#pragma once

#include "core/base/double_bits.h"
#include "core/op/op.h"

#include <math.h>

typedef struct {
    uint64_t key;     /* orders as the item does; of a string, only its first eight bytes */
    int64_t position; /* from the start of all the sequences */
} td_sort_entry;

/* A key that orders as the number does, or in reverse if `flip` is all ones. NaN comes last either way. */
TD_INLINE uint64_t td_key_of_double(double value, uint64_t flip) {
    uint64_t bits = td_double_bits(value + 0.0); /* -0 becomes 0 */
    return isnan(value) ? UINT64_MAX : bits ^ ((uint64_t)((int64_t)bits >> 63) | 1ULL << 63) ^ flip;
}

/* Sorts the `wanted` entries that come first, and leaves anything in the rest. `spare` has room for `count` entries.
 * The caller has charged the work. */
td_status td_sort_first_by_key(td_call *call, td_sort_entry *entries, td_sort_entry *spare, size_t count,
                               size_t wanted);
