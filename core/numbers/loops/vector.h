/* The widest vector of the instruction set that the including file is compiled for, and the few operations on it that
 * C has no way to write. */
#pragma once

#include "core/base/byte_mask.h"

#if defined(__AVX512BW__)
#define VECTOR_BYTES 64
#define INTRINSIC(name, a, b) _mm512_##name((__m512i)(a), (__m512i)(b))
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define INTRINSIC(name, a, b) _mm256_##name((__m256i)(a), (__m256i)(b))
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define INTRINSIC(name, a, b) _mm_##name((__m128i)(a), (__m128i)(b))
#else
#define VECTOR_BYTES 16
#endif

#ifdef INTRINSIC
#include <immintrin.h>
#endif

enum { LANES = VECTOR_BYTES / 8 };

typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t quarters __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t halves __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));

TD_INLINE words load_words(const void *at) {
    words loaded;
    memcpy(&loaded, at, sizeof loaded);
    return loaded;
}

TD_INLINE void store_words(void *at, words stored) {
    memcpy(at, &stored, sizeof stored);
}

/* Stores a[0], b[0], a[1], b[1] and so on. */
TD_INLINE void store_in_turns(uint64_t *at, words a, words b) {
#if VECTOR_BYTES == 64
    words first = __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    words second = __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
#elif VECTOR_BYTES == 32
    words first = __builtin_shufflevector(a, b, 0, 4, 1, 5), second = __builtin_shufflevector(a, b, 2, 6, 3, 7);
#else
    words first = {a[0], b[0]}, second = {a[1], b[1]};
#endif
    store_words(at, first);
    store_words(at + LANES, second);
}

/* These two give a bit for each byte, the first one lowest. */

#if VECTOR_BYTES == 64
TD_INLINE uint64_t find_equal(bytes a, bytes b) {
    return INTRINSIC(cmpeq_epu8_mask, a, b);
}

TD_INLINE uint64_t find_at_most(bytes a, bytes b) {
    return INTRINSIC(cmple_epu8_mask, a, b);
}
#else
TD_INLINE uint64_t mask_of(bytes compared) {
#if VECTOR_BYTES == 32
    return (uint32_t)_mm256_movemask_epi8((__m256i)compared);
#else
    return td_byte_mask(compared);
#endif
}

TD_INLINE uint64_t find_equal(bytes a, bytes b) {
    return mask_of((bytes)(a == b));
}

TD_INLINE uint64_t find_at_most(bytes a, bytes b) {
    return mask_of((bytes)(a <= b));
}
#endif

TD_INLINE bytes every(uint8_t byte) {
    return (bytes){0} + byte;
}

/* The lower half of each word, times `factor`. */
TD_INLINE words multiply_low_halves(words x, uint32_t factor) {
#ifdef INTRINSIC
    return (words)INTRINSIC(mul_epu32, x, (words){0} + factor);
#else
    return (x & UINT32_MAX) * factor;
#endif
}

/* Each quarter times `factor`, over 2^16. */
TD_INLINE quarters multiply_high(quarters x, uint16_t factor) {
#ifdef INTRINSIC
    return (quarters)INTRINSIC(mulhi_epu16, x, (quarters){0} + factor);
#else
    return (quarters)(((halves)x & 0xFFFF) * factor >> 16 | (((halves)x >> 16) * factor & 0xFFFF0000));
#endif
}

/* The lower quarter of each half times `weight`, plus the upper one. All three are below 2^15. */
TD_INLINE halves join_quarters(quarters x, uint16_t weight) {
#ifdef INTRINSIC
    return (halves)INTRINSIC(madd_epi16, x, (halves){0} + (1U << 16 | weight));
#else
    return ((halves)x & 0xFFFF) * weight + ((halves)x >> 16);
#endif
}

/* The same for the two bytes of each quarter, where the result is below 2^8. */
TD_INLINE quarters join_bytes(bytes x, uint8_t weight) {
#if VECTOR_BYTES > 16
    return (quarters)INTRINSIC(maddubs_epi16, x, (quarters){0} + (uint16_t)(1 << 8 | weight));
#else
    return (quarters)x * (uint16_t)(weight << 8 | 1) >> 8;
#endif
}

#if VECTOR_BYTES == 64
/* 0 to 63. */
TD_INLINE bytes byte_places(void) {
    return (bytes)((words){0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808 + 0x0706050403020100);
}

/* The bytes that have their bit in `kept`, moved together, and then zeros. */
TD_INLINE bytes compress_bytes(bytes x, uint64_t kept) {
    return (bytes)_mm512_maskz_compress_epi8(kept, (__m512i)x);
}

/* x[places[i]] where `wanted` has bit i, and else zero. */
TD_INLINE bytes pick_bytes(bytes x, bytes places, uint64_t wanted) {
    return (bytes)_mm512_maskz_permutexvar_epi8(wanted, (__m512i)places, (__m512i)x);
}

/* The count is below 256. */
TD_INLINE __mmask8 first_lanes(size_t count) {
    return (__mmask8)_bzhi_u32(0xFF, (unsigned)count);
}
#endif
