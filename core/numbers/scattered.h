/* Floats that lie apart in a text, such as a table's. A conversion is one long chain of steps, and many side by side
 * take a fraction of the time. So a reader only finds each float, and gives a batch to td_convert_floats. */
#pragma once

#include "core/base/byte_mask.h"
#include "core/numbers/scales.h"

#include <stdbool.h>

enum { TD_SCATTERED_BATCH = 64, TD_FLOAT_READ_AHEAD = 34 };

typedef struct {
    const char *first_digit;
    uint8_t whole_size, size; /* without the sign */
    bool is_negative;
} td_found_float;

/* A bit for each of 32 bytes that is from `lowest` to '9'. */
TD_INLINE uint64_t td_find_up_to_nine(const char *at, uint8_t lowest) {
    const uint8_t most = '9' - lowest;
    td_bytes16 first = td_load_bytes16(at) - lowest, second = td_load_bytes16(at + 16) - lowest;
    return td_byte_mask((td_bytes16)(first <= most)) | td_byte_mask((td_bytes16)(second <= most)) << 16;
}

/* Returns the end of a JSON number's sign, digits and point, or NULL if they are unusual. The caller checks that
 * nothing of the number follows, such as an exponent. TD_FLOAT_READ_AHEAD bytes must lie ahead. */
TD_INLINE const char *td_find_float(const char *at, td_found_float *found) {
    /* The next cell waits for the end, so that is found first and by one test: '-', '.' and '/' come before '0'. */
    size_t end = (size_t)__builtin_ctzll(~td_find_up_to_nine(at, '-')), sign = *at == '-';
    uint64_t others = ~td_find_up_to_nine(at, '0') ^ sign;
    size_t point = (size_t)__builtin_ctzll(others), whole_size = point - sign;
    size_t fraction_end = (size_t)__builtin_ctzll(others & (others - 1));
    bool has_whole_part = (whole_size - 1 < TD_LONGEST_WHOLE_PART) & ((at[sign] != '0') | (whole_size == 1));
    bool has_fraction = (at[point] == '.') & (fraction_end == end) & (end > point + 1);
    *found = (td_found_float){at + sign, (uint8_t)whole_size, (uint8_t)(end - sign), sign};
    return has_whole_part & (has_fraction | (point == end)) ? at + end : NULL;
}
