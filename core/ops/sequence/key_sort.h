/* A stable sort by 64-bit keys, which no choice of keys makes slow. */
#pragma once

#include "core/op/op.h"

typedef struct {
    uint64_t key;     /* orders as the item does; of a string, only its first eight bytes */
    int64_t position; /* from the start of all the sequences */
} td_sort_entry;

/* `spare` has room for as many entries. The caller has charged the work. */
td_status td_sort_by_key(td_call *call, td_sort_entry *entries, td_sort_entry *spare, size_t count);
/* The same for the `wanted` entries that come first. It leaves anything in the rest. */
td_status td_sort_first_by_key(td_call *call, td_sort_entry *entries, td_sort_entry *spare, size_t count,
                               size_t wanted);
