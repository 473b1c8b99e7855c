/* Four lanes, in AVX-512. It has only what the tiles need. */
#pragma once

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

typedef __m512i vector;

TD_INLINE vector zip_low(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return _mm512_unpacklo_epi8(a, b);
    case 2: return _mm512_unpacklo_epi16(a, b);
    case 4: return _mm512_unpacklo_epi32(a, b);
    default: return _mm512_unpacklo_epi64(a, b);
    }
}

TD_INLINE vector zip_high(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return _mm512_unpackhi_epi8(a, b);
    case 2: return _mm512_unpackhi_epi16(a, b);
    case 4: return _mm512_unpackhi_epi32(a, b);
    default: return _mm512_unpackhi_epi64(a, b);
    }
}

TD_INLINE __m128i load_lane(const uint8_t *src) {
    return _mm_loadu_si128((const __m128i *)src);
}

TD_INLINE vector gather_lanes(const uint8_t *const *stretches, size_t step, size_t at) {
    vector lanes = _mm512_castsi128_si512(load_lane(stretches[0] + at));
    lanes = _mm512_inserti32x4(lanes, load_lane(stretches[step] + at), 1);
    lanes = _mm512_inserti32x4(lanes, load_lane(stretches[2 * step] + at), 2);
    return _mm512_inserti32x4(lanes, load_lane(stretches[3 * step] + at), 3);
}
