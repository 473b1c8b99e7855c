/* Sorts sequences of numbers or strings, one at a time. Long ones of numbers take a radix sort, and the rest a merge
 * sort. Both are stable, and no choice of keys makes either slow. */
#pragma once

#include "core/op/op.h"

typedef struct {
    uint64_t key;     /* orders as the item does; of a string, only its first eight bytes */
    int64_t position; /* from the start of all the sequences */
} td_sort_entry;

typedef struct {
    td_call *call;
    const td_tensor *x;
    bool descending;
    td_sort_entry *entries, *spare; /* each has room for the longest sequence */
    uint64_t compared_bytes;        /* of text, since progress was last noted */
} td_sorter;

/* Charges for sorting every sequence of x, whose items are single values. */
td_status td_sorter_start(td_sorter *sorter, td_call *call, const td_tensor *x, bool descending);
/* Leaves the items of one sequence in `entries`, in order. Equal items keep their order, and NaN comes last. */
td_status td_sorter_sort(td_sorter *sorter, int64_t row);

/* Whether entries[i] equals the entry before it. */
static inline bool td_sorter_repeats(const td_sorter *sorter, size_t i) {
    const td_sort_entry *entries = sorter->entries;
    if (i == 0 || entries[i].key != entries[i - 1].key) return false;
    if (sorter->x->dtype != TD_STRING) return true;
    const td_string *strings = sorter->x->data;
    return td_string_equal(strings[entries[i].position], strings[entries[i - 1].position]);
}
