/* A double as its bits, and back. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t td_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double td_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
