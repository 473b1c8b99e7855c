/* Takes a block's numbers one by one. See take_numbers in batch.h. */
#pragma once

#include "core/numbers/digits.h"
#include "core/numbers/loops/read/blocks.h"
#include "core/numbers/loops/read/float_batch.h"

/* The value bits of a digit in each of the first `count` bytes. The count is from -16 to BLOCK_BYTES. */
TD_INLINE const char *first_digits_mask(ptrdiff_t count) {
#define BITS 0x0F0F0F0F0F0F0F0FULL
    static const uint64_t edge[12] = {BITS, BITS, BITS, BITS, BITS, BITS, BITS, BITS};
#undef BITS
    return (const char *)edge + BLOCK_BYTES - count;
}

TD_INLINE bool take_float(float_batch *batch, size_t i, const char *first, size_t whole_size, size_t size,
                          bool negative, td_dtype dtype) {
    if (whole_size > TD_LONGEST_WHOLE_PART) return false;
    /* Read from one byte further on, the fraction closes up with the whole part. */
    ptrdiff_t digit_count = (ptrdiff_t)size - 1;
    td_bytes16 in_whole = td_load_bytes16(first_digits_mask((ptrdiff_t)whole_size));
    td_bytes16 in_fraction = td_load_bytes16(first_digits_mask(digit_count)) & ~in_whole;
    td_bytes16 digits = (td_load_bytes16(first) & in_whole) | (td_load_bytes16(first + 1) & in_fraction);
    memcpy(&batch->high[i], &digits, 8);
    memcpy(&batch->low[i], (const char *)&digits + 8, 8);
    uint64_t in_extra = td_load_word(first_digits_mask(digit_count - 16));
    batch->extra[i] = dtype == TD_FLOAT32 ? in_extra : (td_load_word(first + 17) & in_extra) << 8 * 5;
    batch->scales[i] = td_digit_scales.signed_doubles[negative][whole_size];
    batch->places[i] = (number_place){(uint16_t)whole_size, (uint16_t)size, (uint32_t)(first - batch->text)};
    return true;
}

TD_INLINE bool take_integer(int64_t *value, const char *first, size_t size, bool negative,
                            const td_integer_limits *limits) {
    const uint64_t digit_bits = td_in_every_byte(0x0F);
    /* The first word has the digits that do not fill one. The shift drops what follows them. */
    uint64_t magnitude = td_join_digits((td_load_word(first) & digit_bits) << (-8 * size & 63), 10);
    if (size > 8) {
        if (size > LONGEST_INTEGER) return false;
        for (size_t i = (size - 1) % 8 + 1; i < size; i += 8)
            magnitude = magnitude * TEN_TO_EIGHT + td_join_digits(td_load_word(first + i) & digit_bits, 10);
    }
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return magnitude <= limits->by_sign[negative];
}

/* `has_signs` is a constant. */
TD_INLINE uint64_t take_singly(const char *block, block_numbers found, void *batch, size_t *count,
                               const td_integer_limits *limits, bool has_signs, td_dtype dtype) {
    uint64_t left = found.delimiters;
    size_t i = *count;
    for (; left; i++, left = without_lowest(left)) {
        size_t start = (size_t)__builtin_ctzll(found.first_digits), size = (size_t)__builtin_ctzll(found.ends) - start;
        size_t whole_size = (size_t)__builtin_ctzll(found.whole_ends) - start;
        bool negative = has_signs && found.after_minuses >> start & 1;
        bool taken = dtype == TD_INT64 ? take_integer((int64_t *)batch + i, block + start, size, negative, limits)
                                       : take_float(batch, i, block + start, whole_size, size, negative, dtype);
        if (__builtin_expect(!taken, 0)) break;
        found.first_digits = without_lowest(found.first_digits);
        found.whole_ends = without_lowest(found.whole_ends);
        found.ends = without_lowest(found.ends);
    }
    *count = i;
    return left;
}
