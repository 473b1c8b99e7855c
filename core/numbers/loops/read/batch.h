/* Read one at a time, a number cannot start until the one before has ended. Here find_numbers gives the places of all
 * that lie in a block, so none waits for another. A batch then goes through three passes:
 *   1. copy each number's digits into words, without the point, and with zeros where it has none;
 *   2. join each word's digits, in vector registers;
 *   3. for floats, scale a lower and an upper bound, and round both. Where they differ, the library reads that one. */
#pragma once

#include "core/numbers/loops/read/take_singly.h"

#if VECTOR_BYTES == 64
#include "core/numbers/loops/read/take_together.h"
#endif

enum { READ_AHEAD = BLOCK_BYTES + 32 }; /* bytes from a block's start that the loads of its numbers may touch */

/* Below, `dtype` is a constant: float32, float64, or int64 for all integers. */

/* Adds the numbers that were found to the *count in `batch`, which is a float_batch or the integers' values. Returns
 * the delimiters from the first that it could not take. */
TD_INLINE uint64_t take_numbers(const char *block, block_numbers found, void *batch, size_t *count,
                                const td_integer_limits *limits, td_dtype dtype) {
#if VECTOR_BYTES == 64
    size_t more = (size_t)__builtin_popcountll(found.delimiters);
    if (dtype == TD_INT64 ? take_integers_together((int64_t *)batch + *count, block, found, more, limits)
                          : take_floats_together(batch, *count, block, found, more, dtype)) {
        *count += more;
        return 0;
    }
#endif
    if (dtype == TD_INT64 && !found.after_minuses) return take_singly(block, found, batch, count, limits, false, dtype);
    return take_singly(block, found, batch, count, limits, true, dtype);
}

TD_INLINE uint64_t lowest_bits(uint64_t bits, size_t count) {
    uint64_t higher = bits;
    for (size_t i = 0; i < count; i++) higher = without_lowest(higher);
    return bits ^ higher;
}

TD_INLINE size_t read_batch(td_list_cursor *cursor, void *values, size_t most, const td_integer_limits *limits,
                            td_dtype dtype) {
    const char *at = cursor->at, *end = cursor->end;
    bool within_list = cursor->within_list;
    float_batch floats;
    floats.text = at;
    void *batch = dtype == TD_INT64 ? values : &floats;
    size_t count = 0;
    for (uint64_t left = 0; !left && count < TD_READ_BATCH && end - at >= READ_AHEAD;) {
        block_numbers found = find_numbers(at, within_list, dtype != TD_INT64);
        if (most - count < BLOCK_BYTES / 2) found.delimiters = lowest_bits(found.delimiters, most - count);
        left = take_numbers(at, found, batch, &count, limits, dtype);
        if (__builtin_expect(left != 0, 0)) found.delimiters ^= left;
        if (!found.delimiters) break;
        at += 64 - __builtin_clzll(found.delimiters);
        within_list = at[-1] == ',';
    }
    if (dtype != TD_INT64 && count) convert_floats(values, &floats, count, dtype);
    *cursor = (td_list_cursor){at, end, within_list};
    return count;
}

#define DEFINE_READER(name, dtype)                                                                                     \
    static size_t read_##name(td_list_cursor *cursor, void *values, size_t most, const td_integer_limits *limits) {    \
        return read_batch(cursor, values, most, limits, dtype);                                                        \
    }
DEFINE_READER(integers, TD_INT64)
DEFINE_READER(float32, TD_FLOAT32)
DEFINE_READER(float64, TD_FLOAT64)
