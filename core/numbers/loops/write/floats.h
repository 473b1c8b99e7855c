#pragma once

#include "core/numbers/loops/write/float_digits.h"
#include "core/numbers/loops/write/writer.h"
#include "core/numbers/write.h"

/* Like 1.5e-7. `digits` are `count` characters, and the first has the weight 10^-exponent. */
TD_INLINE char *write_tiny(char *out, const char *digits, int count, int exponent) {
    out[0] = digits[0];
    out[1] = '.';
    memcpy(out + 2, digits + 1, 16);
    out += count + (count > 1);
    memcpy(out, (char[]){'e', '-', (char)('0' + exponent / 10)}, 3);
    out += 2 + (exponent >= 10);
    *out = (char)('0' + exponent % 10);
    return out + 1;
}

TD_INLINE void write_floats(writer *w, const void *values, size_t count, td_dtype dtype) {
    enum { MOST_ZEROS_AFTER_POINT = 3 };
    const bool single = dtype == TD_FLOAT32;
    const int eights = single ? 2 : 3, width = 8 * eights;
    spelling s;
    uint8_t decimals[TD_WRITE_BATCH];
    if (single)
        find_float32_digits(s, decimals, values, count);
    else
        find_float64_digits(s, decimals, values, count);
    spell(s, count * eights);
    for (size_t i = 0; i < count; i++) {
        const char *characters = (const char *)(s + i * eights);
        uint64_t nonzero = find_nonzero(characters, eights);
        int point = width - decimals[i], first = __builtin_ctzll(nonzero | 1ULL << (width - 1));
        char *out = after_sign(w, is_negative(bits_at(values, i, dtype), dtype));
        if (__builtin_expect(first - point <= MOST_ZEROS_AFTER_POINT, 1)) {
            /* Each side of the point has at least one digit. */
            int whole_size = point - first > 1 ? point - first : 1;
            int end = 64 - __builtin_clzll(nonzero | 1ULL << point);
            memcpy(out, characters + point - whole_size, single ? 8 : 16);
            out[whole_size] = '.';
            memcpy(out + whole_size + 1, characters + point, (size_t)width);
            end_number(w, out + whole_size + 1 + (end - point));
        } else if (decimals[i] != FOR_LIBRARY) {
            int end = 64 - __builtin_clzll(nonzero);
            end_number(w, write_tiny(out, characters + first, end - first, first - point + 1));
        } else {
            end_number(w, td_write_number(w->at, dtype, values, i));
        }
    }
}
