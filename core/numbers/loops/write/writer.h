/* What the loops that write integers and floats share. In all of them `dtype` is a constant: int64, uint64, float32 or
 * float64. */
#pragma once

#include "core/base/double_bits.h"
#include "core/numbers/loop_tables.h"
#include "core/numbers/loops/eights.h"

enum { MOST_EIGHTS = 3 };

typedef struct {
    char *text, *at;
    uint16_t *next_start;
    td_separator separator;
} writer;

TD_INLINE void end_number(writer *w, char *end) {
    memcpy(end, w->separator.bytes, sizeof w->separator.bytes);
    w->at = end + w->separator.size;
    *w->next_start++ = (uint16_t)(w->at - w->text);
}

TD_INLINE char *after_sign(const writer *w, bool negative) {
    *w->at = '-';
    return w->at + negative;
}

TD_INLINE uint64_t bits_at(const void *values, size_t i, td_dtype dtype) {
    if (dtype == TD_FLOAT32) return td_float_bits(TD_LOAD(float32, values, i));
    return dtype == TD_FLOAT64 ? td_double_bits(TD_LOAD(float64, values, i)) : TD_LOAD(uint64, values, i);
}

/* Each number of a batch has the same count of eights, the highest first. Spelling turns each into its characters, in
 * place. Copies may read past the last. */
typedef uint64_t spelling[MOST_EIGHTS * (TD_WRITE_BATCH + LANES)];

TD_INLINE void spell(uint64_t *eights, size_t count) {
    store_words(eights + count, (words){0});
    for (size_t i = 0; i < count; i += LANES) store_words(eights + i, (words)spell_eights(load_words(eights + i)));
}

/* A bit for each character that is not '0', of two or three eights. */
TD_INLINE uint64_t find_nonzero(const char *characters, int eights) {
    uint64_t zeros = td_byte_mask((td_bytes16)(td_load_bytes16(characters) == '0'));
    if (eights == 3) zeros |= td_byte_mask((td_bytes16)(td_load_bytes16(characters + 8) == '0')) << 8;
    return zeros ^ ((1ULL << 8 * eights) - 1);
}

TD_INLINE bool is_negative(uint64_t bits, td_dtype dtype) {
    return dtype != TD_UINT64 && bits >> (dtype == TD_FLOAT32 ? 31 : 63);
}
