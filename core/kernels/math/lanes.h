/* A vector of doubles as wide as the instruction set that is being compiled. Each operation here has one result, which
 * IEEE 754 fixes, so nothing that is built from them depends on the set. */
#pragma once

#include "core/base/inline.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX2__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

enum { FRACTION_BITS = 52, TABLE_SIZE = 16 };

/* A cast between `reals` and `words` keeps the bits. */
typedef double reals __attribute__((vector_size(8 * LANES)));
typedef uint64_t words __attribute__((vector_size(8 * LANES)));

TD_INLINE reals all_of(double value) {
    return value - (reals){0};
}

/* A `mask` says which lanes a condition holds for, and takes &, | and ^. `least` and `greatest` give their second
 * operand if either is NaN. `look_up` reads the low four bits of each index. */
#if defined(__AVX512F__)

typedef __mmask8 mask;

TD_INLINE mask less(reals a, reals b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

TD_INLINE mask equal(reals a, reals b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
}

TD_INLINE mask unequal(reals a, reals b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_NEQ_UQ);
}

TD_INLINE bool any(mask condition) {
    return condition != 0;
}

TD_INLINE reals pick(mask condition, reals if_true, reals if_false) {
    return _mm512_mask_blend_pd(condition, if_false, if_true);
}

TD_INLINE reals look_up(const double table[TABLE_SIZE], words index) {
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table), (__m512i)index, _mm512_loadu_pd(table + LANES));
}

#else

typedef words mask;

TD_INLINE mask less(reals a, reals b) {
    return (mask)(a < b);
}

TD_INLINE mask equal(reals a, reals b) {
    return (mask)(a == b);
}

TD_INLINE mask unequal(reals a, reals b) {
    return (mask)(a != b);
}

TD_INLINE bool any(mask condition) {
#if defined(__AVX2__)
    return _mm256_movemask_pd((reals)condition) != 0;
#elif defined(__x86_64__)
    return _mm_movemask_pd((reals)condition) != 0;
#else
    return (condition[0] | condition[1]) != 0;
#endif
}

TD_INLINE reals pick(mask condition, reals if_true, reals if_false) {
    return (reals)((condition & (words)if_true) | (~condition & (words)if_false));
}

TD_INLINE reals look_up(const double table[TABLE_SIZE], words index) {
    index %= TABLE_SIZE;
#if defined(__AVX2__)
    return (reals){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#else
    return (reals){table[index[0]], table[index[1]]};
#endif
}

#endif

#if defined(__AVX512F__)
#define X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#define X86(operation) _mm256_##operation
#elif defined(__x86_64__)
#define X86(operation) _mm_##operation
#endif

TD_INLINE reals least(reals a, reals b) {
#ifdef X86
    return X86(min_pd)(a, b);
#else
    return pick(less(a, b), a, b);
#endif
}

TD_INLINE reals greatest(reals a, reals b) {
#ifdef X86
    return X86(max_pd)(a, b);
#else
    return pick(less(b, a), a, b);
#endif
}

TD_INLINE reals square_root(reals x) {
#ifdef X86
    return X86(sqrt_pd)(x);
#else
    return (reals){sqrt(x[0]), sqrt(x[1])};
#endif
}

TD_INLINE mask below(reals x, double limit) {
    return less(x, all_of(limit));
}

TD_INLINE mask above(reals x, double limit) {
    return less(all_of(limit), x);
}

TD_INLINE mask is(reals x, double value) {
    return equal(x, all_of(value));
}

TD_INLINE mask is_nan(reals x) {
    return unequal(x, x);
}

/* `x`, with `value` where the condition holds. */
TD_INLINE reals put(mask condition, double value, reals x) {
    return pick(condition, all_of(value), x);
}

TD_INLINE reals clamp(reals x, double low, double high) {
    return least(greatest(x, all_of(low)), all_of(high));
}

TD_INLINE words sign_of(reals x) {
    return (words)x & (UINT64_C(1) << 63);
}

TD_INLINE reals flip_sign(reals x, words sign) {
    return (reals)((words)x ^ sign);
}

/* For a function whose sign is that of x, even at zero. */
TD_INLINE reals with_sign_of(reals x, reals result) {
    return (reals)((words)result | sign_of(x));
}

TD_INLINE reals magnitude(reals x) {
    return (reals)((words)x & INT64_MAX);
}

/* A whole number as a double, and as the low bits of a word. */
typedef struct {
    reals value;
    words bits;
} whole;

/* For |x| < 2^51. The sum has no room for a fraction. */
TD_INLINE whole nearest_whole(reals x) {
    reals sum = x + 0x1.8p52;
    return (whole){sum - 0x1.8p52, (words)sum};
}

#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, sizeof(coefficients) / sizeof(double))

/* Takes the terms in twos, which halves the chain of operations that wait for each other. */
TD_INLINE reals polynomial(reals x, const double *coefficients, size_t count) {
    size_t top = (count - 1) / 2 * 2;
    reals square = x * x;
    reals sum = count % 2 ? all_of(coefficients[top]) : coefficients[top] + x * coefficients[top + 1];
#pragma GCC unroll 8
    for (size_t i = top; i > 0; i -= 2) sum = (coefficients[i - 2] + x * coefficients[i - 1]) + square * sum;
    return sum;
}
