/* Copies that skip or repeat elements, quick on narrow rows too. */
#pragma once

#include "core/base/inline.h"
#include "core/kernels/kernels.h"

#include <string.h>

/* Strides are in bytes, and may be zero or negative. */
typedef struct {
    int rank;
    int64_t shape[TD_MAX_RANK], strides[TD_MAX_RANK];
} td_strided;

/* Packs the elements that `view` picks, starting at `src`, into `dst`. */
void td_copy_strided(void *dst, const void *src, size_t width, const td_strided *view);

/* memcpy, without the call where that would cost more than the copy. The last move ends with the item, and may
 * overlap the one before. */
TD_INLINE void td_copy_item(char *restrict dst, const char *restrict src, size_t size) {
    if (size > 128 || size < 4 || (__builtin_constant_p(size) && size <= 16)) {
        memcpy(dst, src, size);
    } else if (size >= 16) {
        for (size_t at = 0; at + 16 < size; at += 16) memcpy(dst + at, src + at, 16);
        memcpy(dst + size - 16, src + size - 16, 16);
    } else if (size >= 8) {
        memcpy(dst, src, 8);
        memcpy(dst + size - 8, src + size - 8, 8);
    } else {
        memcpy(dst, src, 4);
        memcpy(dst + size - 4, src + size - 4, 4);
    }
}

/* Calls an inline `function` with `size` last, as a constant if it is the width of an element. */
#define TD_WITH_SIZE(size, function, ...)                                                                              \
    switch (size) {                                                                                                    \
    case 1: function(__VA_ARGS__, 1); break;                                                                           \
    case 2: function(__VA_ARGS__, 2); break;                                                                           \
    case 4: function(__VA_ARGS__, 4); break;                                                                           \
    case 8: function(__VA_ARGS__, 8); break;                                                                           \
    case 16: function(__VA_ARGS__, 16); break;                                                                         \
    default: function(__VA_ARGS__, size);                                                                              \
    }

/* The same, with rows of half a cache line and of a whole one as constants too. */
#define TD_WITH_ROW_SIZE(size, function, ...)                                                                          \
    switch (size) {                                                                                                    \
    case 32: function(__VA_ARGS__, 32); break;                                                                         \
    case 64: function(__VA_ARGS__, 64); break;                                                                         \
    default: TD_WITH_SIZE(size, function, __VA_ARGS__)                                                                 \
    }
