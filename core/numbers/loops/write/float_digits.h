/* The shortest digits of a batch of floats, by the method of core/numbers/shortest.h. Each float32 gets two eights,
 * each float64 three, and both a count of decimals. */
#pragma once

#include "core/base/double_bits.h"
#include "core/numbers/batch.h"
#include "core/numbers/loops/eights.h"
#include "core/numbers/shortest.h"

enum { FOR_LIBRARY = 100 }; /* as a count of decimals */

TD_INLINE void find_digits(uint64_t *eights, uint8_t *decimals, uint64_t magnitude, bool single) {
    td_decimal decimal;
    if (!td_shortest(magnitude, single ? 23 : 52, single ? 127 : 1023, &decimal))
        decimal = (td_decimal){0, FOR_LIBRARY};
    split_into_eights(eights, decimal.digits, single ? 2 : 3);
    *decimals = (uint8_t)decimal.decimals;
}

TD_INLINE void find_float64_digits(uint64_t *eights, uint8_t *decimals, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        find_digits(eights + 3 * i, decimals + i, td_double_bits(values[i]) & INT64_MAX, false);
}

/* A tie goes to the even one. */
TD_INLINE doubles nearest_whole(doubles x) {
    return x + 0x1.8p52 - 0x1.8p52;
}

/* Gives the digits, and a lane of ones in *unsure where they may be wrong. */
TD_INLINE doubles shortest_in_doubles(doubles magnitudes, doubles scales, words *unsure) {
    const uint64_t exponent_bits = 0x7FFULL << 52;
    doubles scaled = magnitudes * scales, whole = nearest_whole(scaled), rest = scaled - whole;
    doubles power_of_two = (doubles)((words)magnitudes & exponent_bits), half_step = power_of_two * scales * 0x1p-24;
    words is_near = (words)((doubles)((words)rest & INT64_MAX) < half_step);
    *unsure = ~(words)(scaled < 0x1p24) | ((words)(magnitudes == power_of_two) & (words)(rest != 0));
    return whole * 10 + (doubles)((words)nearest_whole(rest * 10) & ~is_near);
}

/* From about 1e-6 to 2^23, doubles do it for many at once. `eights` has room for whole vectors. */
TD_INLINE void find_float32_digits(uint64_t *eights, uint8_t *decimals, const float *values, size_t count) {
    double magnitudes[TD_WRITE_BATCH + LANES], scales[TD_WRITE_BATCH + LANES];
    uint64_t unsure[TD_WRITE_BATCH + LANES];
    for (size_t i = 0; i < count; i++) magnitudes[i] = __builtin_fabsf(values[i]);
    for (size_t i = 0; i < count; i++) {
        uint8_t field = (uint8_t)(td_float_bits(values[i]) >> 23);
        scales[i] = td_float32_scales[field];
        decimals[i] = td_float32_decimals[field];
    }
    for (size_t i = count; i % LANES; i++) magnitudes[i] = scales[i] = 0;

    words any_unsure = {0};
    for (size_t i = 0; i < count; i += LANES) {
        words doubts;
        doubles digits =
            shortest_in_doubles((doubles)load_words(magnitudes + i), (doubles)load_words(scales + i), &doubts);
        words has_ninth = (words)(digits >= TEN_TO_EIGHT); /* which can only be a 1 */
        words low = ((words)(digits + 0x1p52) & UINT32_MAX) - (has_ninth & TEN_TO_EIGHT);
        store_in_turns(eights + 2 * i, has_ninth & 1, low);
        store_words(unsure + i, doubts);
        any_unsure |= doubts;
    }
    if (find_equal((bytes)any_unsure, every(0xFF)) == 0) return;
    for (size_t i = 0; i < count; i++)
        if (unsure[i]) find_digits(eights + 2 * i, decimals + i, td_float_bits(values[i]) & INT32_MAX, true);
}
