/* The loops of a comparison of numbers. */
#pragma once

#include "core/kernels/map.h"

/* As TD_DEFINE_LOOPS(prefix, COMPARISON, NUMBERS, TD_GIVES(a relation b)). */
#define TD_DEFINE_COMPARISONS(prefix, relation)                                                                        \
    TD_PLAIN_COMPARISON(prefix##_int8, int8, relation)                                                                 \
    TD_PLAIN_COMPARISON(prefix##_int16, int16, relation)                                                               \
    TD_PLAIN_COMPARISON(prefix##_int32, int32, relation)                                                               \
    TD_WIDE_COMPARISON(prefix##_int64, int64, relation)                                                                \
    TD_PLAIN_COMPARISON(prefix##_uint8, uint8, relation)                                                               \
    TD_PLAIN_COMPARISON(prefix##_uint16, uint16, relation)                                                             \
    TD_PLAIN_COMPARISON(prefix##_uint32, uint32, relation)                                                             \
    TD_WIDE_COMPARISON(prefix##_uint64, uint64, relation)                                                              \
    TD_PLAIN_COMPARISON(prefix##_float16, float16, relation)                                                           \
    TD_PLAIN_COMPARISON(prefix##_float32, float32, relation)                                                           \
    TD_WIDE_COMPARISON(prefix##_float64, float64, relation)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_PLAIN_COMPARISON(name, T, relation) TD_DEFINE_LOOP(name, TD_FORM_COMPARISON(T), TD_GIVES(a relation b))

#ifndef __x86_64__
#define TD_WIDE_COMPARISON TD_PLAIN_COMPARISON
#else
#include <immintrin.h>

enum { TD_WIDE_LANES = 4, TD_WIDE_VECTORS = 8, TD_WIDE_BLOCK = TD_WIDE_LANES * TD_WIDE_VECTORS };

/* Stores a bool for each 64-bit mask. Left to itself, a compiler takes three times as many shuffles to narrow them. */
TD_TARGET(AVX2) TD_INLINE void td_store_masks(uint8_t *bools, const __m256i masks[TD_WIDE_VECTORS]) {
    __m256i low = _mm256_packs_epi32(_mm256_packs_epi32(masks[0], masks[1]), _mm256_packs_epi32(masks[2], masks[3]));
    __m256i high = _mm256_packs_epi32(_mm256_packs_epi32(masks[4], masks[5]), _mm256_packs_epi32(masks[6], masks[7]));
    /* Packing keeps to the halves of a vector: the first has lanes 0 and 1 of every mask, and the second 2 and 3. */
    __m256i pairs = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), _MM_SHUFFLE(3, 1, 2, 0));
    __m128i interleave = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    __m256i ordered = _mm256_shuffle_epi8(pairs, _mm256_broadcastsi128_si256(interleave));
    _mm256_storeu_si256((__m256i *)bools, _mm256_abs_epi8(ordered));
}

/* With AVX2, whole blocks go through td_store_masks, and the portable loop does what is left. */
#define TD_WIDE_COMPARISON(name, T, relation)                                                                          \
    TD_DEFINE_SERIAL_LOOP(name##_portable, TD_FORM_COMPARISON(T), TD_GIVES(a relation b))                              \
    TD_TARGET(AVX2)                                                                                                    \
    static size_t name##_avx2(void *restrict out, const void *restrict first, const void *restrict second,             \
                              const void *restrict third, size_t count, bool scalars) {                                \
        typedef td_stored_##T lanes __attribute__((vector_size(32), aligned(8), may_alias));                           \
        const td_stored_##T *a = first, *b = second;                                                                   \
        uint8_t *bools = out;                                                                                          \
        size_t done = 0;                                                                                               \
        for (; done + TD_WIDE_BLOCK <= count; done += TD_WIDE_BLOCK) {                                                 \
            __m256i masks[TD_WIDE_VECTORS];                                                                            \
            for (size_t i = 0; i < TD_WIDE_VECTORS; i++) {                                                             \
                lanes left = ((const lanes *)(a + done))[i];                                                           \
                lanes right = scalars ? (lanes){*b, *b, *b, *b} : ((const lanes *)(b + done))[i];                      \
                masks[i] = (__m256i)(left relation right);                                                             \
            }                                                                                                          \
            td_store_masks(bools + done, masks);                                                                       \
        }                                                                                                              \
        return done + name##_portable(bools + done, a + done, scalars ? b : b + done, third, count - done, scalars);   \
    }
#endif
// NOLINTEND(bugprone-macro-parentheses)
