/* Two lanes, in AVX2. */
#pragma once

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

typedef __m256i vector;

TD_INLINE vector zip_low(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return _mm256_unpacklo_epi8(a, b);
    case 2: return _mm256_unpacklo_epi16(a, b);
    case 4: return _mm256_unpacklo_epi32(a, b);
    default: return _mm256_unpacklo_epi64(a, b);
    }
}

TD_INLINE vector zip_high(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return _mm256_unpackhi_epi8(a, b);
    case 2: return _mm256_unpackhi_epi16(a, b);
    case 4: return _mm256_unpackhi_epi32(a, b);
    default: return _mm256_unpackhi_epi64(a, b);
    }
}

/* Moves each lane's even elements to its low half and the odd ones to its high half. */
TD_INLINE vector sort_by_parity(vector value, size_t width) {
    const __m128i bytes = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
    const __m128i pairs = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    return width == 8 ? value : _mm256_shuffle_epi8(value, _mm256_broadcastsi128_si256(width == 1 ? bytes : pairs));
}

TD_INLINE vector even_elements(vector a, vector b, size_t width) {
    if (width == 4) return (vector)_mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(2, 0, 2, 0));
    return _mm256_unpacklo_epi64(sort_by_parity(a, width), sort_by_parity(b, width));
}

TD_INLINE vector odd_elements(vector a, vector b, size_t width) {
    if (width == 4) return (vector)_mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(3, 1, 3, 1));
    return _mm256_unpackhi_epi64(sort_by_parity(a, width), sort_by_parity(b, width));
}

TD_INLINE __m128i load_lane(const uint8_t *src) {
    return _mm_loadu_si128((const __m128i *)src);
}

TD_INLINE vector load_lanes(const uint8_t *first, const uint8_t *last) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_lane(first)), load_lane(last), 1);
}

/* Lane i comes from byte `at` of stretches[i * step]. */
TD_INLINE vector gather_lanes(const uint8_t *const *stretches, size_t step, size_t at) {
    return load_lanes(stretches[0] + at, stretches[step] + at);
}

/* The first lanes of `a` and `b` go side by side at dst, and their second lanes `lane_stride` bytes on. */
TD_INLINE void store_lane_pair(uint8_t *dst, size_t lane_stride, vector a, vector b) {
    _mm256_storeu_si256((__m256i *)dst, _mm256_inserti128_si256(a, _mm256_castsi256_si128(b), 1));
    _mm256_storeu_si256((__m256i *)(dst + lane_stride), _mm256_permute2x128_si256(a, b, 0x31));
}

TD_INLINE vector splat(const uint8_t *value, size_t width) {
    int64_t element = 0;
    if (width == 16) return _mm256_broadcastsi128_si256(load_lane(value));
    memcpy(&element, value, width);
    switch (width) {
    case 1: return _mm256_set1_epi8((char)element);
    case 2: return _mm256_set1_epi16((int16_t)element);
    case 4: return _mm256_set1_epi32((int32_t)element);
    default: return _mm256_set1_epi64x(element);
    }
}

enum { CAN_STREAM = 1 };

/* Streaming stores need an aligned dst, and finish_streaming before another thread reads it. */
TD_INLINE void stream_lane(uint8_t *dst, const uint8_t *src) {
    _mm_stream_si128((__m128i *)dst, load_lane(src));
}

TD_INLINE void stream_vector(uint8_t *dst, vector value) {
    _mm256_stream_si256((__m256i *)dst, value);
}

static inline void finish_streaming(void) {
    _mm_sfence();
}
