/* Written one at a time, a number waits for each of its own divisions, and its length is a branch that cannot be
 * guessed. So a batch goes through three short passes, in which no number waits for another:
 *   1. find each number's digits, as integers below 10^8;
 *   2. spell all of those in vector registers, with leading zeros;
 *   3. copy each number's characters into place, with moves of a fixed size that the next number overwrites.
 * Padding and one-hots skip the passes. */
#pragma once

#include "core/numbers/loops/write/floats.h"
#include "core/numbers/loops/write/integers.h"

enum { GROUP = 8 }; /* values that are tested together for a short cut */

/* The value of a float from 0.0 to 9.0 with no fraction; for any other, more than 9. Adding 2^23 or 2^52 leaves a
 * small whole number in the lowest bits. */
TD_INLINE uint64_t as_digit(const void *values, size_t i, td_dtype dtype) {
    if (dtype == TD_FLOAT32) {
        float value = TD_LOAD(float32, values, i), shifted = value + 0x1p23F;
        bool is_whole = td_float_bits(shifted - 0x1p23F) == td_float_bits(value);
        return (td_float_bits(shifted) - td_float_bits(0x1p23F)) | -(uint32_t)!is_whole;
    }
    double value = TD_LOAD(float64, values, i), shifted = value + 0x1p52;
    bool is_whole = td_double_bits(shifted - 0x1p52) == td_double_bits(value);
    return (td_double_bits(shifted) - td_double_bits(0x1p52)) | -(uint64_t)!is_whole;
}

/* Whether the group at `first` is all like 1.0. If so, `texts` has the four characters of each, with its comma. */
TD_INLINE bool spell_single_digits(uint32_t *texts, const void *values, size_t first, td_dtype dtype) {
    if (as_digit(values, first, dtype) > 9) return false;
    uint64_t beyond = 0;
#pragma GCC unroll 1 /* or it is unrolled before it can be vectorised */
    for (size_t i = 0; i < GROUP; i++) {
        uint64_t digit = as_digit(values, first + i, dtype);
        beyond |= digit | (digit + 6); /* both are below 16 just if the digit is below 10 */
        texts[i] = (uint32_t)digit + (',' << 24 | '0' << 16 | '.' << 8 | '0');
    }
    return beyond < 16;
}

TD_INLINE void write_single_digits(writer *w, const uint32_t *texts) {
    memcpy(w->at, texts, GROUP * sizeof *texts);
    uint16_t start = (uint16_t)(w->at - w->text);
    for (size_t i = 0; i < GROUP; i++) w->next_start[i] = (uint16_t)(start + (i + 1) * sizeof *texts);
    w->at += GROUP * sizeof *texts;
    w->next_start += GROUP;
}

/* Where the values that equal the one at `first` end, if the whole group does; or else 0. */
TD_INLINE size_t end_of_stretch(const void *values, size_t first, size_t count, td_dtype dtype) {
    uint64_t value = bits_at(values, first, dtype), differences = 0;
    if (bits_at(values, first + GROUP - 1, dtype) != value) return 0;
    for (size_t i = first; i < count; i++) differences |= bits_at(values, i, dtype) ^ value;
    if (differences == 0) return count; /* as padding does */
    size_t end = first + 1;
    while (bits_at(values, end, dtype) == value) end++;
    return end - first >= GROUP ? end : 0;
}

/* An item of up to 8 bytes is first repeated within a word, as often as it fits. */
TD_INLINE void fill_with_short(char *at, const char *end, const char *item, size_t size) {
    static const uint64_t copies[9] = {0, 0, 0x0001000100010001, 0x0001000001000001, 0x100000001, 1, 1, 1, 1};
    static const uint8_t strides[9] = {0, 0, 8, 6, 8, 5, 6, 7, 8};
    uint64_t word = (td_load_word(item) & UINT64_MAX >> (64 - 8 * size)) * copies[size];
    for (size_t stride = strides[size]; at < end; at += 4 * stride)
        for (size_t i = 0; i < 4; i++) memcpy(at + i * stride, &word, sizeof word);
}

TD_INLINE void fill_with_long(char *at, const char *end, const char *item, size_t size) {
    char copy[TD_LONGEST_NUMBER + TD_LONGEST_SEPARATOR];
    memcpy(copy, item, sizeof copy);
    if (size > 16)
        for (; at < end; at += size) memcpy(at, copy, sizeof copy);
    for (; at < end; at += 4 * size)
        for (size_t i = 0; i < 4; i++) memcpy(at + i * size, copy, 16);
}

TD_INLINE void repeat_last(writer *w, size_t count) {
    size_t start = w->next_start[-2], size = (size_t)(w->at - w->text) - start;
    char *end = w->at + count * size;
    if (size <= 8)
        fill_with_short(w->at, end, w->text + start, size);
    else
        fill_with_long(w->at, end, w->text + start, size);
    for (size_t i = 0; i < count; i++)
        w->next_start[i] = (uint16_t)((uint16_t)(start + 2 * size) + (uint16_t)i * (uint16_t)size);
    w->next_start += count;
    w->at = end;
}

/* One or two would only wait for the passes, with nothing else to work on. */
TD_INLINE void write_stretch(writer *w, const void *values, size_t first, size_t end, td_dtype dtype) {
    if (end - first <= 2)
        for (size_t i = first; i < end; i++) end_number(w, td_write_number(w->at, dtype, values, i));
    else if (dtype == TD_FLOAT32)
        write_floats(w, (const float *)values + first, end - first, dtype);
    else if (dtype == TD_FLOAT64)
        write_floats(w, (const double *)values + first, end - first, dtype);
    else
        write_integers(w, (const uint64_t *)values + first, end - first, dtype);
}

TD_INLINE void write_batch(writer w, const void *values, size_t count, td_dtype dtype) {
    const bool is_float = dtype == TD_FLOAT32 || dtype == TD_FLOAT64;
    for (size_t group = 0, unwritten = 0; unwritten < count;) {
        /* Find the next short cut. The values before it go through the passes, and so does a stretch's first. */
        uint32_t digit_texts[GROUP];
        bool is_digits = false;
        size_t stretch_end = 0;
        for (; group + GROUP <= count; group += GROUP) {
            is_digits = is_float && w.separator.size == 1 && spell_single_digits(digit_texts, values, group, dtype);
            if (is_digits || (stretch_end = end_of_stretch(values, group, count, dtype))) break;
        }
        while (is_float && stretch_end && group > unwritten &&
               bits_at(values, group - 1, dtype) == bits_at(values, group, dtype))
            group--;
        size_t passed_end = is_digits ? group : stretch_end ? group + 1 : count;

        write_stretch(&w, values, unwritten, passed_end, dtype);
        if (is_digits) write_single_digits(&w, digit_texts);
        if (stretch_end) repeat_last(&w, stretch_end - passed_end);
        group = unwritten = is_digits ? group + GROUP : stretch_end ? stretch_end : count;
    }
}

#define DEFINE_WRITER(name, dtype)                                                                                     \
    static void write_##name(td_number_texts *texts, const void *values, size_t count,                                 \
                             const td_separator *separator) {                                                          \
        write_batch((writer){texts->text, texts->text, texts->starts + 1, *separator}, values, count, dtype);          \
    }
DEFINE_WRITER(int64, TD_INT64)
DEFINE_WRITER(uint64, TD_UINT64)
DEFINE_WRITER(float32, TD_FLOAT32)
DEFINE_WRITER(float64, TD_FLOAT64)
