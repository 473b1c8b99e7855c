/* Each width has a `prepare`, which runs once for a divisor, and a `divide`, which takes what that gives. */
#include "core/ops/math/reciprocal.h"

#include <stdlib.h>

/* 8 bits. The multiplier is just under 2^16 / b, so the product is under (a + 1) / b, and by at most 1 / b. */
typedef struct {
    uint16_t multiplier;
    int8_t sign; /* -1 for a negative divisor, else 0 */
} byte_divisor;

/* Were it inlined, the compiler would lose sight of the multiplier's width, and use 32-bit lanes. */
__attribute__((noinline)) static byte_divisor prepare_byte(int b) {
    return (byte_divisor){(uint16_t)(UINT16_MAX / abs(b)), b < 0 ? -1 : 0};
}

TD_INLINE uint8_t divide_uint8(uint8_t a, byte_divisor b) {
    uint16_t next = a + 1;
    return (uint8_t)((uint32_t)next * b.multiplier >> 16);
}

TD_INLINE int8_t divide_int8(int8_t a, byte_divisor b) {
    int8_t sign = (int8_t)((a < 0 ? -1 : 0) ^ b.sign);
    return (int8_t)((divide_uint8((uint8_t)abs(a), b) ^ sign) - sign);
}

/* 16 bits, and int32. The reciprocal is too large by more than rounding can take back, so a whole quotient is reached;
 * and by less than a part in |a|, so the next one is not. */
static inline float prepare_float(int b) {
    return (1 + 0x1p-20F) / (float)b;
}

static inline double prepare_double(double b) {
    return (1 + 0x1p-40) / b;
}

TD_INLINE int32_t divide_in_float(int32_t a, float reciprocal) {
    return (int32_t)((float)a * reciprocal);
}

TD_INLINE double divide_in_double(double a, double reciprocal) {
    return a * reciprocal;
}

/* 64 bits and uint32, by the method of Granlund and Montgomery, "Division by invariant integers using multiplication".
 * The multiplier is a power of two over |b|, rounded up. Its top bit is not stored: adding `a` stands for it. */
typedef struct {
    uint64_t multiplier;
    unsigned shift;
    unsigned halves; /* unsigned only: 1, or 0 for a divisor of 1 */
    uint64_t sign;   /* signed only: all ones for a negative divisor */
} long_divisor;

/* The least n for which 2^n is at least `value`. */
static inline unsigned bits_to_reach(uint64_t value) {
    return value > 1 ? 64 - (unsigned)__builtin_clzll(value - 1) : 0;
}

static inline long_divisor prepare_uint64(uint64_t b) {
    unsigned bits = bits_to_reach(b), halves = bits > 0;
    __uint128_t excess = ((__uint128_t)1 << bits) - b;
    return (long_divisor){(uint64_t)((excess << 64) / b) + 1, bits - halves, halves};
}

TD_INLINE uint64_t divide_uint64(uint64_t a, long_divisor b) {
    uint64_t high = (uint64_t)((__uint128_t)a * b.multiplier >> 64);
    return (high + ((a - high) >> b.halves)) >> b.shift;
}

/* The multiplier for 32 bits is the top half of that for 64, rounded up. Not inlined, as prepare_byte is not. */
__attribute__((noinline)) static long_divisor prepare_uint32(uint32_t b) {
    long_divisor divisor = prepare_uint64(b);
    divisor.multiplier = ((divisor.multiplier - 1) >> 32) + 1;
    return divisor;
}

TD_INLINE uint32_t divide_uint32(uint32_t a, long_divisor b) {
    uint32_t high = (uint32_t)((uint64_t)a * (uint32_t)b.multiplier >> 32);
    return (high + ((a - high) >> b.halves)) >> b.shift;
}

static inline long_divisor prepare_int64(int64_t b) {
    uint64_t magnitude = b < 0 ? -(uint64_t)b : (uint64_t)b;
    unsigned shift = magnitude > 1 ? bits_to_reach(magnitude) - 1 : 0;
    uint64_t multiplier = (uint64_t)(((__uint128_t)1 << (64 + shift)) / magnitude) + 1;
    return (long_divisor){multiplier, shift, .sign = b < 0 ? UINT64_MAX : 0};
}

TD_INLINE int64_t divide_int64(int64_t a, long_divisor b) {
    uint64_t high = (uint64_t)((__int128_t)a * (int64_t)b.multiplier >> 64);
    int64_t floored = (int64_t)(high + (uint64_t)a) >> b.shift;
    uint64_t truncated = (uint64_t)floored + (a < 0);
    return (int64_t)((truncated ^ b.sign) - b.sign);
}

#define DEFINE_LOOP(function, isa, name, prepare, divide)                                                              \
    TD_TARGET(isa)                                                                                                     \
    static size_t function(void *restrict out, const void *restrict first, const void *restrict second,                \
                           __attribute__((unused)) const void *restrict third, size_t count,                           \
                           __attribute__((unused)) bool scalars) {                                                     \
        td_stored_##name *quotients = out;                                                                             \
        const td_stored_##name *dividends = first;                                                                     \
        __auto_type divisor = prepare(*(const td_stored_##name *)second);                                              \
        for (size_t i = 0; i < count; i++) quotients[i] = (td_stored_##name)divide(dividends[i], divisor);             \
        return count;                                                                                                  \
    }
#define DEFINE_LOOPS(name, prepare, divide) TD_FOR_EACH_ISA(DEFINE_LOOP, by_one_##name, name, prepare, divide)

DEFINE_LOOPS(int8, prepare_byte, divide_int8)
DEFINE_LOOPS(uint8, prepare_byte, divide_uint8)
DEFINE_LOOPS(int16, prepare_float, divide_in_float)
DEFINE_LOOPS(uint16, prepare_float, divide_in_float)
DEFINE_LOOPS(int32, prepare_double, divide_in_double)
DEFINE_LOOPS(uint32, prepare_uint32, divide_uint32)
DEFINE_LOOPS(int64, prepare_int64, divide_int64)
DEFINE_LOOPS(uint64, prepare_uint64, divide_uint64)

td_loop *td_reciprocal_loop(td_dtype dtype) {
    static td_loop_table loops = TD_LOOP_TABLE(by_one, INTEGERS);
    return td_loop_for(loops, dtype);
}
