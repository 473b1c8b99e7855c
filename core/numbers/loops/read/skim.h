#pragma once

#include "core/numbers/loops/vector.h"
#include "core/numbers/read.h"

static const char *skim(const char *at, const char *end, td_skimmed *seen) {
    const uint64_t whole_vector = UINT64_MAX >> (64 - VECTOR_BYTES);
    uint64_t commas = 0, digits = 0, fractions = 0;
    bool stopped = false;
    while (!stopped && end - at >= VECTOR_BYTES) {
        bytes c = (bytes)load_words(at);
        uint64_t exponents = find_equal(c | 0x20, every('e'));
        uint64_t passed = find_at_most(c - '+', every('9' - '+')) | find_at_most(c, every(' ')) | exponents;
        stopped = passed != whole_vector;
        if (stopped) {
            passed &= ~(passed + 1); /* the stretch at the start */
            at += __builtin_ctzll(~passed);
        } else {
            at += VECTOR_BYTES;
        }
        commas += (uint64_t)__builtin_popcountll(find_equal(c, every(',')) & passed);
        if (!digits) digits = find_at_most(c - '0', every(9)) & passed;
        if (!fractions) fractions = (find_equal(c, every('.')) | exponents) & passed;
    }
    *seen = (td_skimmed){commas, digits != 0, fractions != 0};
    for (; !stopped && at < end; at++) {
        bool is_exponent = (*at | 0x20) == 'e';
        if ((*at < '+' || *at > '9') && (unsigned char)*at > ' ' && !is_exponent) break;
        seen->commas += *at == ',';
        seen->has_digit |= td_is_digit(*at);
        seen->has_fraction |= *at == '.' || is_exponent;
    }
    return at;
}
