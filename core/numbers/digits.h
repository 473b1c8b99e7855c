/* Eight characters as a word, whose lowest byte is the first. */
#pragma once

#include "core/base/inline.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t td_in_every_byte(unsigned byte) {
    return 0x0101010101010101ULL * byte;
}

TD_INLINE uint64_t td_load_word(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* The value of eight digits, one to a byte. Each multiplication adds to every part its lower neighbour times the weight
 * that lies between them, and every other sum is kept: digits join into pairs, pairs into fours, fours into one. */
TD_INLINE uint64_t td_join_digits(uint64_t digits, uint64_t base) {
    uint64_t pairs = (digits * (1 + (base << 8)) >> 8) & 0x00FF00FF00FF00FFULL;
    uint64_t fours = (pairs * (1 + (base * base << 16)) >> 16) & 0x0000FFFF0000FFFFULL;
    return fours * (1 + (base * base * base * base << 32)) >> 32;
}
