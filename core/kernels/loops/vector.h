/* A vector of one, two or four 16-byte lanes. Shuffles stay inside a lane, where each is a single instruction. */
#pragma once

#include "core/base/inline.h"
#include "core/kernels/loop_table.h"

#include <string.h>

/* The loops take widths and counts as parameters, and rely on inlining and unrolling to make them constants. Under a
 * sanitizer that would multiply the checks, and the build time, while testing nothing more. */
#if defined(__OPTIMIZE__) && !defined(TD_SANITIZED)
#ifdef __clang__
#define TD_UNROLL _Pragma("clang loop unroll(full)")
#else
#define TD_UNROLL _Pragma("GCC unroll 64")
#endif
#else
#define TD_UNROLL
#endif

enum { LANE_BYTES = 16 };

#if defined(TD_COMPILING_AVX512)
#include "core/kernels/loops/vector_avx512.h"
#elif defined(__AVX2__)
#include "core/kernels/loops/vector_avx2.h"
#else
#include "core/kernels/loops/vector_portable.h"
#endif

enum { VECTOR_BYTES = sizeof(vector), LANES = VECTOR_BYTES / LANE_BYTES, MAX_SHUFFLED = 16 };

TD_INLINE vector load_vector(const uint8_t *src) {
    vector value;
    memcpy(&value, src, sizeof value);
    return value;
}

TD_INLINE void store_vector(uint8_t *dst, vector value) {
    memcpy(dst, &value, sizeof value);
}

/* Riffles the elements of an even number of vectors, as one deck of n cards per lane: element i moves to
 * 2i mod (n - 1). Transposing a matrix of 2^k rows sends i to 2^k i mod (n - 1), so it is k riffles. */
TD_INLINE void riffle(vector *deck, size_t count, size_t width, int times) {
    TD_UNROLL
    for (int round = 0; round < times; round++) {
        vector next[MAX_SHUFFLED];
        TD_UNROLL
        for (size_t i = 0; i < count / 2; i++) {
            next[2 * i] = zip_low(deck[i], deck[i + count / 2], width);
            next[2 * i + 1] = zip_high(deck[i], deck[i + count / 2], width);
        }
        TD_UNROLL
        for (size_t i = 0; i < count; i++) deck[i] = next[i];
    }
}

TD_INLINE int log2_exact(size_t power_of_two) {
    return __builtin_ctzll(power_of_two);
}
