/* Sorts sequences, one at a time: numbers by their keys alone, and strings by a merge sort. Both are stable, and no
 * choice of items makes either slow. */
#pragma once

#include "core/ops/sequence/key_sort.h"

typedef struct {
    td_call *call;
    const td_tensor *x;
    bool descending;
    td_sort_entry *entries, *spare; /* each has room for the longest sequence */
    uint64_t compared_bytes;        /* of text, since progress was last noted */
} td_sorter;

/* Charges for sorting every sequence of x, whose items are single values. */
td_status td_sorter_start(td_sorter *sorter, td_call *call, const td_tensor *x, bool descending);
/* Leaves the first `wanted` items of one sequence in `entries`, in order. Equal items keep their order, and NaN comes
 * last. */
td_status td_sorter_sort_first(td_sorter *sorter, int64_t row, size_t wanted);

static inline td_status td_sorter_sort(td_sorter *sorter, int64_t row) {
    return td_sorter_sort_first(sorter, row, SIZE_MAX);
}

/* Whether entries[i] equals the entry before it. */
static inline bool td_sorter_repeats(const td_sorter *sorter, size_t i) {
    const td_sort_entry *entries = sorter->entries;
    if (i == 0 || entries[i].key != entries[i - 1].key) return false;
    if (sorter->x->dtype != TD_STRING) return true;
    const td_string *strings = sorter->x->data;
    return td_string_equal(strings[entries[i].position], strings[entries[i - 1].position]);
}
