#pragma once

#include "core/numbers/digits.h"
#include "core/numbers/loops/write/writer.h"

TD_INLINE uint64_t magnitude_of(uint64_t bits, td_dtype dtype) {
    uint64_t if_negative = -(uint64_t)is_negative(bits, dtype);
    return (bits ^ if_negative) - if_negative;
}

TD_INLINE void write_integers_of(writer *w, const uint64_t *values, size_t count, td_dtype dtype, int eights) {
    spelling s;
    for (size_t i = 0; i < count; i++) split_into_eights(s + i * eights, magnitude_of(values[i], dtype), eights);
    spell(s, count * eights);
    for (size_t i = 0; i < count; i++) {
        const char *characters = (const char *)(s + i * eights);
        int width = 8 * eights, zeros; /* the last digit stays, even if it is a zero */
        if (eights == 1)
            zeros = __builtin_ctzll((td_load_word(characters) ^ td_in_every_byte('0')) | 1ULL << 56) / 8;
        else
            zeros = __builtin_ctzll(find_nonzero(characters, eights) | 1ULL << (width - 1));
        char *out = after_sign(w, is_negative(values[i], dtype));
        memcpy(out, characters + zeros, (size_t)width);
        end_number(w, out + width - zeros);
    }
}

/* An integer from -999999 to 9999999 fits a word with its sign and its comma. The bytes before those are zero. */
TD_INLINE words spell_short(words values) {
    words if_negative = -(values >> 63);
    words tenfold = multiply_low_halves((values ^ if_negative) - if_negative, 10);
    bytes characters = (bytes)((words)spell_eights(tenfold) ^ (uint64_t)('0' ^ ',') << 56);
    words zeros = (words)(characters == '0') & UINT64_MAX >> 16; /* the last digit stays */
    words leading = zeros & ~(zeros + 1), last_leading = leading & ~(leading >> 8);
    return ((words)characters & ~leading) | (last_leading & if_negative & td_in_every_byte('-'));
}

#if VECTOR_BYTES == 64
TD_INLINE void write_short_integers(writer *w, const uint64_t *values, size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        __mmask8 lanes = first_lanes(count - i);
        __m512i items =
            _mm512_maskz_mov_epi64(lanes, (__m512i)spell_short((words)_mm512_maskz_loadu_epi64(lanes, values + i)));
        uint64_t kept = ~find_equal((bytes)items, every(0));
        bytes text = compress_bytes((bytes)items, kept);
        memcpy(w->at, &text, sizeof text);
        __m512i commas = (__m512i)compress_bytes(byte_places(), find_equal(text, every(',')));
        __m128i starts = _mm_add_epi16(_mm_cvtepu8_epi16(_mm512_castsi512_si128(commas)),
                                       _mm_set1_epi16((int16_t)(w->at - w->text + 1)));
        _mm_mask_storeu_epi16(w->next_start, lanes, starts);
        w->next_start += __builtin_popcount(lanes);
        w->at += __builtin_popcountll(kept);
    }
}
#else
TD_INLINE void write_short_integers(writer *w, const uint64_t *values, size_t count) {
    uint64_t items[TD_WRITE_BATCH];
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) store_words(items + i, spell_short(load_words(values + i)));
    if (i < count) {
        words last = {0};
        for (size_t lane = 0; lane < LANES - 1; lane++) last[lane] = values[i + lane < count ? i + lane : i];
        store_words(items + i, spell_short(last));
    }
    size_t end = (size_t)(w->at - w->text);
    for (i = 0; i < count; i++) {
        size_t unused = (size_t)__builtin_ctzll(items[i]) / 8;
        uint64_t item = items[i] >> 8 * unused;
        memcpy(w->text + end, &item, sizeof item);
        end += sizeof item - unused;
        *w->next_start++ = (uint16_t)end;
    }
    w->at = w->text + end;
}
#endif

TD_INLINE void write_integers(writer *w, const uint64_t *values, size_t count, td_dtype dtype) {
    /* These bounds are powers of two within the short range, so that one OR tests them all. */
    const uint64_t most_negative = dtype == TD_INT64 ? 1 << 19 : 0, short_span = 1 << 23;
    uint64_t bound = 0;
    for (size_t i = 0; i < count; i++) bound |= values[i] + most_negative;
    if (bound < short_span && w->separator.size == 1) {
        write_short_integers(w, values, count);
        return;
    }
    bound = 0;
    for (size_t i = 0; i < count; i++) bound |= magnitude_of(values[i], dtype);
    if (bound < TEN_TO_EIGHT)
        write_integers_of(w, values, count, dtype, 1);
    else if (bound < (uint64_t)TEN_TO_EIGHT * TEN_TO_EIGHT)
        write_integers_of(w, values, count, dtype, 2);
    else
        write_integers_of(w, values, count, dtype, 3);
}
