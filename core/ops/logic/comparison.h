/* The loops that make bools of numbers: comparisons, and predicates such as IsNaN. They have no AVX-512
 * variant: on Zen 5, a compiler's is up to a fifth slower than these for AVX2. */
#pragma once

#include "core/kernels/map.h"

/* As TD_DEFINE_LOOPS(prefix, COMPARISON, NUMBERS, TD_GIVES(a relation b)). */
#define TD_DEFINE_COMPARISONS(prefix, relation)                                                                        \
    TD_PLAIN_TEST(prefix, COMPARISON, int8, a relation b)                                                              \
    TD_PLAIN_TEST(prefix, COMPARISON, int16, a relation b)                                                             \
    TD_WIDE_TEST(prefix, COMPARISON, int32, a relation b, 32)                                                          \
    TD_WIDE_TEST(prefix, COMPARISON, int64, a relation b, 64)                                                          \
    TD_PLAIN_TEST(prefix, COMPARISON, uint8, a relation b)                                                             \
    TD_PLAIN_TEST(prefix, COMPARISON, uint16, a relation b)                                                            \
    TD_WIDE_TEST(prefix, COMPARISON, uint32, a relation b, 32)                                                         \
    TD_WIDE_TEST(prefix, COMPARISON, uint64, a relation b, 64)                                                         \
    TD_PLAIN_TEST(prefix, COMPARISON, float16, a relation b)                                                           \
    TD_WIDE_TEST(prefix, COMPARISON, float32, a relation b, 32)                                                        \
    TD_WIDE_TEST(prefix, COMPARISON, float64, a relation b, 64)

/* As TD_DEFINE_LOOPS(prefix, PREDICATE, FLOATS, TD_GIVES(test)). */
#define TD_DEFINE_PREDICATES(prefix, test)                                                                             \
    TD_PLAIN_TEST(prefix, PREDICATE, float16, test)                                                                    \
    TD_WIDE_TEST(prefix, PREDICATE, float32, test, 32)                                                                 \
    TD_WIDE_TEST(prefix, PREDICATE, float64, test, 64)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_PLAIN_TEST(prefix, form, T, test) TD_DEFINE_LOOP(prefix##_##T, TD_FORM_##form(T), TD_GIVES(test))

#ifndef __x86_64__
#define TD_WIDE_TEST(prefix, form, T, test, bits) TD_PLAIN_TEST(prefix, form, T, test)
#else
#include <immintrin.h>

enum { TD_WIDE_BLOCK = sizeof(__m256i) };

/* These store a bool for each mask of a block. Left to itself, a compiler takes up to three times as many shuffles.
 * Packing keeps to the halves of a vector, so the last shuffles put the bytes in order. */
TD_TARGET(AVX2) TD_INLINE void td_store_masks32(uint8_t *bools, const __m256i masks[4]) {
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(masks[0], masks[1]), _mm256_packs_epi32(masks[2], masks[3]));
    __m256i ordered = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    _mm256_storeu_si256((__m256i *)bools, _mm256_abs_epi8(ordered));
}

TD_TARGET(AVX2) TD_INLINE void td_store_masks64(uint8_t *bools, const __m256i masks[8]) {
    __m256i low = _mm256_packs_epi32(_mm256_packs_epi32(masks[0], masks[1]), _mm256_packs_epi32(masks[2], masks[3]));
    __m256i high = _mm256_packs_epi32(_mm256_packs_epi32(masks[4], masks[5]), _mm256_packs_epi32(masks[6], masks[7]));
    __m256i pairs = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), _MM_SHUFFLE(3, 1, 2, 0));
    __m128i interleave = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    __m256i ordered = _mm256_shuffle_epi8(pairs, _mm256_broadcastsi128_si256(interleave));
    _mm256_storeu_si256((__m256i *)bools, _mm256_abs_epi8(ordered));
}

/* For a dtype of 32 or 64 `bits`. With AVX2, whole blocks go through masks as wide, and a plain loop does the rest. */
#define TD_WIDE_TEST(prefix, form, T, test, bits) TD_APPLY_FORM(prefix##_##T, TD_FORM_##form(T), test, bits)
#define TD_APPLY_FORM(...) TD_WIDE_LOOPS(__VA_ARGS__)
#define TD_WIDE_LOOPS(name, Out, A, B, C, test, bits)                                                                  \
    TD_DEFINE_SERIAL_LOOP(name##_portable, Out, A, B, C, TD_GIVES(test))                                               \
    TD_AT_ELEMENT(name##_mask, int##bits##_t, A, B, C, (test) ? (int##bits##_t)(-1) : 0)                               \
    TD_TARGET(AVX2) TD_INLINE size_t name##_blocks_passes(uint8_t *bools, td_operands in, size_t count) {              \
        size_t done = 0;                                                                                               \
        for (; done + TD_WIDE_BLOCK <= count; done += TD_WIDE_BLOCK) {                                                 \
            union {                                                                                                    \
                int##bits##_t each[TD_WIDE_BLOCK];                                                                     \
                __m256i vectors[(bits) / 8];                                                                           \
            } masks;                                                                                                   \
            for (size_t i = 0; i < TD_WIDE_BLOCK; i++) masks.each[i] = name##_mask(in, done + i);                      \
            td_store_masks##bits(bools + done, masks.vectors);                                                         \
        }                                                                                                              \
        for (; done < count; done++) bools[done] = name##_portable_value(in, done);                                    \
        return count;                                                                                                  \
    }                                                                                                                  \
    TD_LOOP_FOR_ISA(name##_avx2, AVX2, name##_blocks, false)
#endif
// NOLINTEND(bugprone-macro-parentheses)
