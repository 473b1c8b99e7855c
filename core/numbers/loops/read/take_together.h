/* With AVX-512, takes a block's numbers eight at a time: byte shuffles bring each one's digits into a lane of its own.
 * Each function gives false if any of the numbers is too long or too large. See take_numbers in batch.h.
 *
 * A vector is eight lanes of eight bytes. The diagrams show its first bytes, lowest on the left, for this block:
 *
 *     place    0 1 2 3 4 5 6 7 8 9 10 11
 *     text     4 2 , - 7 , 1 2 3 4 5  ,
 *
 * Compressing the places by the bits that find_numbers set gives a byte for each number:
 *
 *     starts   0 4 6  ...     its first digit
 *     ends     2 5 11 ...     the byte after its last */
#pragma once

#include "core/numbers/loops/read/blocks.h"
#include "core/numbers/loops/read/float_batch.h"

/* Byte i of `values`, and those after it, each in all the bytes of a lane.
 *
 *     spread(starts, 0)   | 0 0 0 0 0 0 0 0 | 4 4 4 4 4 4 4 4 | 6 6 6 6 6 6 6 6 | ... */
TD_INLINE bytes spread(bytes values, size_t i) {
    return pick_bytes(values, (byte_places() >> 3) + (uint8_t)i, UINT64_MAX);
}

TD_INLINE uint64_t find_below(bytes a, bytes b) {
    return INTRINSIC(cmplt_epi8_mask, a, b); /* signed, so a place may lie before the block */
}

TD_INLINE bool any_longer(bytes sizes, size_t count, uint8_t most) {
    return _bzhi_u64(~find_at_most(sizes, every(most)), (unsigned)count) != 0;
}

/* The value of the digits from `start` among the eight bytes that end at `end`. Both are spread.
 *
 *     places        | -6 -5 -4 -3 -2 -1  0  1 | -3 -2 -1  0  1  2  3  4 |  3  4  5  6  7  8  9 10 |
 *     from start?   |  .  .  .  .  .  .  y  y |  .  .  .  .  .  .  .  y |  .  .  .  y  y  y  y  y |
 *     picked        |  0  0  0  0  0  0  4  2 |  0  0  0  0  0  0  0  7 |  0  0  0  1  2  3  4  5 |
 *     joined        |                      42 |                       7 |                   12345 | */
TD_INLINE words eight_ending_at(bytes digits, bytes start, bytes end) {
    bytes places = end - 8 + (byte_places() & 7);
    return join_eights((words)pick_bytes(digits, places, ~find_below(places, start)));
}

/* An integer is aligned at its end. One of more than eight digits adds the two eights before its last:
 *
 *     0 0 0 0 0 1 2 3   4 5 6 7 8 9 0 1   2 3 4 5 6 7 8 9
 *       times 10^16       times 10^8      ^ end - 8       ^ end */
TD_INLINE bool take_integers_together(int64_t *values, const char *block, block_numbers found, size_t count,
                                      const td_integer_limits *limits) {
    bytes digits = (bytes)load_words(block) & 0x0F;
    bytes starts = compress_bytes(byte_places(), found.first_digits), ends = compress_bytes(byte_places(), found.ends);
    bool any_long = any_longer(ends - starts, count, 8);
    if (any_long && any_longer(ends - starts, count, LONGEST_INTEGER)) return false;
    uint64_t negatives = _pext_u64(found.after_minuses, found.first_digits);
    for (size_t i = 0; i < count; i += LANES, negatives >>= LANES) {
        bytes start = spread(starts, i), end = spread(ends, i);
        words magnitudes = eight_ending_at(digits, start, end);
        if (any_long) {
            words upper = multiply_low_halves(eight_ending_at(digits, start, end - 16), TEN_TO_EIGHT);
            magnitudes += (upper + eight_ending_at(digits, start, end - 8)) * TEN_TO_EIGHT;
        }
        __mmask8 lanes = first_lanes(count - i), negative = (__mmask8)negatives;
        __m512i most = _mm512_mask_set1_epi64(_mm512_set1_epi64((int64_t)limits->by_sign[0]), negative,
                                              (int64_t)limits->by_sign[1]);
        if (_mm512_mask_cmpgt_epu64_mask(lanes, (__m512i)magnitudes, most)) return false;
        __m512i numbers =
            _mm512_mask_sub_epi64((__m512i)magnitudes, negative, _mm512_setzero_si512(), (__m512i)magnitudes);
        _mm512_mask_storeu_epi64(values + i, lanes, numbers);
    }
    return true;
}

/* A float is aligned at its start, loses its point, and is padded with zeros; its scale puts the point back.
 * One lane, for 12.3456789 at place 0, whose point is at 2 and whose end is 10:
 *
 *                eights[0]             eights[1]
 *     places   | 0 1 3 4 5 6 7 8 |   | 9 10 11 12 13 14 15 16 |
 *     picked   | 1 2 3 4 5 6 7 8 |   | 9  0  0  0  0  0  0  0 |     times 10^-14, for a whole part of two digits */
TD_INLINE bool take_floats_together(float_batch *batch, size_t next, const char *block, block_numbers found,
                                    size_t count, td_dtype dtype) {
    bytes digits = (bytes)load_words(block) & 0x0F;
    bytes starts = compress_bytes(byte_places(), found.first_digits), ends = compress_bytes(byte_places(), found.ends);
    bytes points = compress_bytes(byte_places(), found.whole_ends);
    if (any_longer(points - starts, count, TD_LONGEST_WHOLE_PART)) return false;
    uint64_t negatives = _pext_u64(found.after_minuses, found.first_digits);
    for (size_t i = 0; i < count; i += LANES, next += LANES, negatives >>= LANES) {
        bytes start = spread(starts, i), point = spread(points, i), end = spread(ends, i);
        words eights[3];
        for (uint8_t word = 0; word < 3; word++) {
            bytes places = start + (uint8_t)(8 * word) + (byte_places() & 7);
            places -= (bytes)(places >= point); /* a comparison gives -1, so this passes over the point */
            eights[word] = (words)pick_bytes(digits, places, find_below(places, end));
        }
        store_words(batch->high + next, eights[0]);
        store_words(batch->low + next, eights[1]);
        store_words(batch->extra + next, dtype == TD_FLOAT32 ? (words)(start + 17 < end) : eights[2] << 8 * 5);

        /* Each lane is a number_place. */
        words whole_sizes = (words)(point - start) & 0xFF, sizes = (words)(end - start) & 0xFF;
        words first_digits = ((words)start & 0xFF) + (uint64_t)(block - batch->text);
        store_words(batch->places + next, whole_sizes | sizes << 16 | first_digits << 32);
        /* The 16 scales fill two vectors, so one shuffle looks up all eight. */
        const double *table = td_digit_scales.signed_doubles[0];
        __m512d scales =
            _mm512_permutex2var_pd(_mm512_loadu_pd(table), (__m512i)whole_sizes, _mm512_loadu_pd(table + LANES));
        _mm512_storeu_pd(batch->scales + next,
                         _mm512_mask_sub_pd(scales, (__mmask8)negatives, _mm512_setzero_pd(), scales));
    }
    return true;
}
