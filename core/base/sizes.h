/* The smaller and the larger of two sizes. */
#pragma once

#include <stddef.h>

static inline size_t td_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t td_max_size(size_t a, size_t b) {
    return a > b ? a : b;
}
