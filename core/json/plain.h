/* The hot loop of reading and of writing JSON strings. */
#pragma once

#include "core/base/inline.h"

#include <stdint.h>
#include <string.h>

/* Passes over ASCII that stands for itself in a JSON string, eight bytes at a time. */
static inline const char *td_skip_plain_text(const char *at, const char *end) {
    const uint64_t ones = 0x0101010101010101ULL;
    for (; end - at >= 8; at += 8) {
        uint64_t word;
        memcpy(&word, at, 8);
        /* Subtracting n from a byte below n borrows, which sets its top bit; a byte equal to c is below 1 after ^ c. A
         * borrow can flag a later byte falsely, but never the first. */
        uint64_t controls = word - ones * ' ', not_ascii = word;
        uint64_t quotes = (word ^ ones * '"') - ones, backslashes = (word ^ ones * '\\') - ones;
        uint64_t stops = controls | quotes | backslashes | not_ascii;
        if (stops & ones * 0x80) return at + __builtin_ctzll(stops & ones * 0x80) / 8;
    }
    while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\') at++;
    return at;
}
