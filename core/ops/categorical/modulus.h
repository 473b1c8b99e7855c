/* Remainders by one divisor, with a multiplication in place of each slow 64-bit division. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t divisor, reciprocal;
} td_modulus;

/* `divisor` is from 1 to INT64_MAX. */
static inline td_modulus td_modulus_of(int64_t divisor) {
    return (td_modulus){(uint64_t)divisor, UINT64_MAX / (uint64_t)divisor};
}

static inline int64_t td_remainder(uint64_t value, td_modulus modulus) {
    /* The reciprocal falls short of 2^64 / divisor by at most 1, so value * reciprocal / 2^64 falls short of
     * value / divisor by less than 1: the quotient is exact or one too small. */
    uint64_t quotient = (uint64_t)((unsigned __int128)value * modulus.reciprocal >> 64);
    uint64_t rest = value - quotient * modulus.divisor;
    return (int64_t)(rest >= modulus.divisor ? rest - modulus.divisor : rest);
}
