#include "core/rows/arrow/decimal.h"

#include "core/numbers/single.h"

#include <stdbool.h>
#include <string.h>

enum { MOST_LIMBS = 8, GROUP_DIGITS = 9, GROUP = 1000000000, MOST_DIGITS = 9 * GROUP_DIGITS };

static void negate(uint32_t *limbs, size_t count) {
    bool carry = true;
    for (size_t i = 0; i < count; i++) {
        limbs[i] = ~limbs[i] + carry;
        carry &= limbs[i] == 0;
    }
}

/* Returns the remainder. */
static uint32_t divide_by_group(uint32_t *limbs, size_t count) {
    uint64_t rest = 0;
    while (count-- > 0) {
        rest = rest << 32 | limbs[count];
        limbs[count] = (uint32_t)(rest / GROUP);
        rest %= GROUP;
    }
    return (uint32_t)rest;
}

/* Writes backwards from `end`, and returns the first digit. */
static char *put_digits(char *end, uint32_t *limbs, size_t count) {
    char *at = end;
    do {
        uint32_t group = divide_by_group(limbs, count);
        while (count > 0 && limbs[count - 1] == 0) count--;
        for (int i = 0; i < GROUP_DIGITS && (group || count || at == end); i++, group /= 10)
            *--at = (char)('0' + group % 10);
    } while (count > 0);
    return at;
}

char *td_format_decimal(char *out, const td_arrow_layout *layout, const void *values, size_t i) {
    const int scale = layout->scale;
    uint32_t limbs[MOST_LIMBS];
    size_t count = layout->width / sizeof *limbs;
    memcpy(limbs, (const char *)values + i * layout->width, layout->width);
    if (!layout->is_unsigned && limbs[count - 1] >> 31) {
        *out++ = '-';
        negate(limbs, count);
    }
    char digits[MOST_DIGITS], *end = digits + MOST_DIGITS, *first = put_digits(end, limbs, count);
    if (scale <= 0 || scale >= MOST_DIGITS) {
        out = mempcpy(out, first, (size_t)(end - first));
        return scale ? td_format_int64(stpcpy(out, "e"), -(int64_t)scale) : out;
    }
    char *point = end - scale;
    while (first >= point) *--first = '0';
    out = mempcpy(out, first, (size_t)(point - first));
    *out++ = '.';
    return mempcpy(out, point, (size_t)scale);
}
