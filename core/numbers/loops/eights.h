/* An eight is a number below 10^8. Its digits fill a word, one to a byte and the first lowest. */
#pragma once

#include "core/numbers/loops/vector.h"

enum { TEN_TO_EIGHT = 100000000 };

/* The eights of `value`, the highest first. */
TD_INLINE void split_into_eights(uint64_t *eights, uint64_t value, int count) {
    for (int i = count - 1; i > 0; i--, value /= TEN_TO_EIGHT) eights[i] = value % TEN_TO_EIGHT;
    eights[0] = value;
}

/* Each step splits every part in two, by a multiplication that gives the exact quotient over that part's range. */
TD_INLINE bytes spell_eights(words eights) {
    words high = multiply_low_halves(eights, 109951163) >> 40; /* over 10000 */
    quarters fours = (quarters)(high | (eights - multiply_low_halves(high, 10000)) << 32);
    quarters hundreds = multiply_high(fours, 5243) >> 3;
    quarters pairs = hundreds | (quarters)((halves)(fours - (quarters)join_quarters(hundreds, 100)) << 16);
    quarters tens = multiply_high(pairs, 6554);
    return (bytes)(tens | (pairs - tens * 10) << 8) | '0';
}

/* From digits that are 0 to 9. */
TD_INLINE words join_eights(words digits) {
    words fours = (words)join_quarters(join_bytes((bytes)digits, 10), 100);
    return multiply_low_halves(fours, 10000) + (fours >> 32);
}
