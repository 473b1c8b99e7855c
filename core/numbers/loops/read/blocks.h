/* Finds and checks the numbers in 64 bytes of JSON lists at once. Each kind of character is a word with a bit for each
 * byte, the first one lowest. So `x << 1` is the bytes that follow those of x, and an addition carries along
 * a stretch. */
#pragma once

#include "core/numbers/loops/vector.h"

#include <stdbool.h>

enum { BLOCK_BYTES = 64 };

typedef struct {
    uint64_t digits, zeros, points, minuses, spaces, commas, brackets;
} block_characters;

TD_INLINE uint64_t find_spaces(bytes c) {
#if VECTOR_BYTES > 16
    /* Each kind of space lies in the table at its own lowest four bits. */
    typedef uint64_t table __attribute__((vector_size(VECTOR_BYTES)));
#if VECTOR_BYTES > 32
    const table odd = {0, ~0ULL, 0, ~0ULL, 0, ~0ULL, 0, ~0ULL};
#else
    const table odd = {0, ~0ULL, 0, ~0ULL};
#endif
    table spaces = (~odd & ' ') | (odd & ('\t' << 8 | '\n' << 16 | (uint64_t)'\r' << 40));
    return find_equal(c, (bytes)INTRINSIC(shuffle_epi8, spaces, c));
#else
    return mask_of((bytes)((c == ' ') | (c == '\n') | (c == '\r') | (c == '\t')));
#endif
}

TD_INLINE block_characters classify(const char *block) {
    block_characters found = {0};
    for (int i = 0; i < BLOCK_BYTES; i += VECTOR_BYTES) {
        bytes c = (bytes)load_words(block + i);
        found.digits |= find_at_most(c - '0', every(9)) << i;
        found.zeros |= find_equal(c, every('0')) << i;
        found.points |= find_equal(c, every('.')) << i;
        found.minuses |= find_equal(c, every('-')) << i;
        found.spaces |= find_spaces(c) << i;
        found.commas |= find_equal(c, every(',')) << i;
        found.brackets |= find_equal((c - '[') & 0xFD, every(0)) << i; /* ']' is two after '[' */
    }
    return found;
}

/* Each number has one bit in each. */
typedef struct {
    uint64_t first_digits;
    uint64_t after_minuses; /* the first digit again, of a negative number alone */
    uint64_t whole_ends;    /* the point, if it has one, and else its end */
    uint64_t ends;
    uint64_t delimiters; /* the comma or bracket after it. Only the numbers with a bit here are whole and sound */
} block_numbers;

TD_INLINE uint64_t without_lowest(uint64_t bits) {
    return bits & (bits - 1);
}

/* From each of `places`, the first byte that is not in `stretch`. */
TD_INLINE uint64_t pass_over(uint64_t stretch, uint64_t places) {
    return (stretch + places) & ~stretch;
}

/* The block starts between two numbers: after the comma of one if `within_list`. Counts numbers up to the first that
 * is cut off, has an exponent, or is anything but JSON. Without `fractions`, a point is such a fault too. */
TD_INLINE block_numbers find_numbers(const char *block, bool within_list, bool fractions) {
    block_characters c = classify(block);
    uint64_t points = fractions ? c.points : 0, signs_and_points = c.minuses | points;
    uint64_t text = c.digits | signs_and_points;
    block_numbers found = {.first_digits = c.digits & ~((c.digits | points) << 1), .ends = text << 1 & ~text};
    found.after_minuses = c.minuses << 1;
    found.whole_ends = pass_over(c.digits, found.first_digits);
    found.delimiters = pass_over(c.spaces, found.ends);

    uint64_t faults = ~(text | c.spaces | c.commas | c.brackets);
    faults |= c.minuses & text << 1;                          /* 1-2 */
    faults |= signs_and_points << 1 & ~c.digits;              /* -, 1., */
    faults |= points & ~found.whole_ends;                     /* .5 1.2.3 */
    faults |= (found.first_digits & c.zeros) << 1 & c.digits; /* 01 */
    faults |= found.delimiters & ~(c.commas | c.brackets);    /* 1 2 */
    uint64_t after_commas = (found.delimiters & c.commas) << 1 | within_list;
    faults |= pass_over(c.spaces, after_commas) & ~text; /* 1,,2 1,] */

    found.delimiters &= ~faults & (faults - 1);
    return found;
}
