/* Seeded random numbers (SplitMix64), so that a failure repeats. The state starts as any seed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15ULL;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
    return z ^ z >> 31;
}

static inline size_t random_below(uint64_t *state, size_t bound) {
    return random_bits(state) % bound;
}
