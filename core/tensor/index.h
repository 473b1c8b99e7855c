/* Finds a key's position in a vector of strings, numbers or bools, in 2 buckets an entry and up to 16K spare ones. A
 * bucket has 8 bytes for strings, and 16 for numbers. Read-only once built, so threads can share it. It borrows the
 * keys. Among floats, -0.0 is 0.0 and all NaNs are one key. */
#pragma once

#include "core/tensor/tensor.h"

typedef struct {
    td_tensor keys;
    uint64_t *buckets, *end;
    size_t capacity; /* in buckets */
} td_index;

/* Sets *repeated to the position of the first key that came before, and then stops; else to -1. */
td_status td_index_build(td_index *index, const td_tensor *keys, int64_t *repeated, td_arena *arena, td_error *err);
/* The same for a plain array of strings. */
td_status td_index_build_names(td_index *index, td_string *names, size_t count, int64_t *repeated, td_arena *arena,
                               td_error *err);

/* A position, or -1. */
int64_t td_index_find(const td_index *index, td_string key);
/* A position or -1 for each element: strings among strings, or numbers of any dtype among numbers, by value. */
void td_index_find_all(const td_index *index, const td_tensor *keys, int64_t *positions);
