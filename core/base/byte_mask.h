/* Tests 16 bytes of text at once, and gives one bit for each byte, the first one lowest. */
#pragma once

#include "core/base/inline.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A comparison of these gives 0xFF in each byte where it holds, and 0 elsewhere. */
typedef uint8_t td_bytes16 __attribute__((vector_size(16)));

TD_INLINE td_bytes16 td_load_bytes16(const char *at) {
    td_bytes16 bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Each byte of `compared` is 0xFF or 0. */
TD_INLINE uint64_t td_byte_mask(td_bytes16 compared) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)compared);
#else
    /* Each byte keeps a bit of its own, and the multiplication sums a word's bytes into its highest. */
    typedef uint64_t words __attribute__((vector_size(16)));
    const uint64_t ones = 0x0101010101010101ULL;
    words bits = (words)(compared & (td_bytes16){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
    return (bits[0] * ones >> 56) | (bits[1] * ones >> 56) << 8;
#endif
}
