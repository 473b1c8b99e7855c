#include "core/kernels/truncate.h"

#ifdef __x86_64__
#include "core/base/double_bits.h"
#include "core/kernels/isa.h"

#include <immintrin.h>
#include <math.h>

enum { BLOCK = 128 }; /* few enough that the next block loads while this one is stored */

/* The processor gives INT32_MIN for a value that does not fit, where a cast in C is undefined. */
TD_TARGET(AVX2) TD_INLINE void block_from_float32(int32_t *whole, const float *x) {
    for (size_t i = 0; i < BLOCK; i += 8)
        _mm256_storeu_si256((void *)(whole + i), _mm256_cvttps_epi32(_mm256_loadu_ps(x + i)));
}

TD_TARGET(AVX2) TD_INLINE void block_from_float64(int32_t *whole, const double *x) {
    for (size_t i = 0; i < BLOCK; i += 8) {
        __m128i low = _mm256_cvttpd_epi32(_mm256_loadu_pd(x + i)),
                high = _mm256_cvttpd_epi32(_mm256_loadu_pd(x + i + 4));
        _mm256_storeu_si256((void *)(whole + i), _mm256_set_m128i(high, low));
    }
}

/* The whole part of a value under 2^64 in size, in two's complement. AVX2 has no such conversion, but has shifts. */
TD_INLINE uint64_t whole_part(double value) {
    uint64_t bits = td_double_bits(value);
    uint64_t significand = bits << 11 | UINT64_C(1) << 63;
    uint64_t shift = 1023 + 63 - (bits >> 52 & 0x7FF);
    uint64_t magnitude = (significand >> (shift & 63)) & -(uint64_t)(fabs(value) >= 1);
    uint64_t negative = -(bits >> 63);
    return (magnitude ^ negative) - negative;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
/* Less the dtype's least value, one that fits has only the bits of `span`; so one OR gathers the faults. */
#define DEFINE_NARROW(to, from, least, span)                                                                           \
    TD_TARGET(AVX2) static bool from##_to_##to(void *restrict out, const void *restrict values, size_t count) {        \
        uint32_t seen = 0;                                                                                             \
        for (size_t first = 0; first < count; first += BLOCK) {                                                        \
            int32_t whole[BLOCK];                                                                                      \
            block_from_##from(whole, (const td_stored_##from *)values + first);                                        \
            for (size_t i = 0; i < BLOCK; i++) {                                                                       \
                ((td_stored_##to *)out)[first + i] = (td_stored_##to)whole[i];                                         \
                seen |= (least) == INT32_MIN ? -(uint32_t)(whole[i] == INT32_MIN)                                      \
                                             : (uint32_t)whole[i] - (uint32_t)(least);                                 \
            }                                                                                                          \
        }                                                                                                              \
        return seen <= (span);                                                                                         \
    }

#define DEFINE_WIDE_FOR_ISA(function, isa, to, from, above, below)                                                     \
    TD_TARGET(isa) static bool function(void *restrict out, const void *restrict values, size_t count) {               \
        int64_t any_misfit = 0;                                                                                        \
        for (size_t i = 0; i < count; i++) {                                                                           \
            double value = ((const td_stored_##from *)values)[i];                                                      \
            bool fits = (value > (above)) & (value < (below));                                                         \
            ((td_stored_##to *)out)[i] = TD_ISA_##isa == TD_ISA_AVX512 ? (td_stored_##to)(fits ? value : 0)            \
                                                                       : (td_stored_##to)whole_part(value);            \
            any_misfit |= fits ? 0 : -1;                                                                               \
        }                                                                                                              \
        return !any_misfit;                                                                                            \
    }

#define DEFINE_WIDE(to, from, above, below)                                                                            \
    DEFINE_WIDE_FOR_ISA(from##_to_##to##_avx2, AVX2, to, from, above, below)                                           \
    DEFINE_WIDE_FOR_ISA(from##_to_##to##_avx512, AVX512, to, from, above, below)                                       \
    static bool from##_to_##to(void *restrict out, const void *restrict values, size_t count) {                        \
        return (td_isa_selected() == TD_ISA_AVX512 ? from##_to_##to##_avx512 : from##_to_##to##_avx2)(out, values,     \
                                                                                                      count);          \
    }

#define DEFINE_ALL_FROM(from)                                                                                          \
    DEFINE_NARROW(int8, from, INT8_MIN, UINT8_MAX)                                                                     \
    DEFINE_NARROW(int16, from, INT16_MIN, UINT16_MAX)                                                                  \
    DEFINE_NARROW(int32, from, INT32_MIN, 0)                                                                           \
    DEFINE_NARROW(uint8, from, 0, UINT8_MAX)                                                                           \
    DEFINE_NARROW(uint16, from, 0, UINT16_MAX)                                                                         \
    DEFINE_NARROW(uint32, from, 0, INT32_MAX)                                                                          \
    DEFINE_WIDE(int64, from, -0x1p63, 0x1p63)                                                                          \
    DEFINE_WIDE(uint64, from, -1, 0x1p64)
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_ALL_FROM(float32)
DEFINE_ALL_FROM(float64)

bool td_try_truncate(void *out, td_dtype to, const void *values, td_dtype from, size_t count) {
    static bool (*const loops[TD_DTYPE_COUNT][TD_DTYPE_COUNT])(void *, const void *, size_t) = {
        [TD_FLOAT32] = {TD_FOR_INTEGERS(TD_BY_DTYPE, float32_to)},
        [TD_FLOAT64] = {TD_FOR_INTEGERS(TD_BY_DTYPE, float64_to)}};
    return loops[from][to] && count % BLOCK == 0 && td_isa_selected() >= TD_ISA_AVX2 &&
           loops[from][to](out, values, count);
}
#else
bool td_try_truncate(void *out, td_dtype to, const void *values, td_dtype from, size_t count) {
    (void)out, (void)to, (void)values, (void)from, (void)count;
    return false;
}
#endif
