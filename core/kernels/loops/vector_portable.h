/* One lane, in the compiler's vector extensions. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t lane_u8 __attribute__((vector_size(16)));
typedef uint16_t lane_u16 __attribute__((vector_size(16)));
typedef uint32_t lane_u32 __attribute__((vector_size(16)));
typedef uint64_t lane_u64 __attribute__((vector_size(16)));
typedef lane_u8 vector;

#ifdef __clang__
#define TD_SHUFFLE(type, a, b, ...) ((vector)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))
#else
#define TD_SHUFFLE(type, a, b, ...) ((vector)__builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__}))
#endif

TD_INLINE vector zip_low(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return TD_SHUFFLE(lane_u8, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    case 2: return TD_SHUFFLE(lane_u16, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    case 4: return TD_SHUFFLE(lane_u32, a, b, 0, 4, 1, 5);
    default: return TD_SHUFFLE(lane_u64, a, b, 0, 2);
    }
}

TD_INLINE vector zip_high(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return TD_SHUFFLE(lane_u8, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    case 2: return TD_SHUFFLE(lane_u16, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    case 4: return TD_SHUFFLE(lane_u32, a, b, 2, 6, 3, 7);
    default: return TD_SHUFFLE(lane_u64, a, b, 1, 3);
    }
}

TD_INLINE vector even_elements(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return TD_SHUFFLE(lane_u8, a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    case 2: return TD_SHUFFLE(lane_u16, a, b, 0, 2, 4, 6, 8, 10, 12, 14);
    case 4: return TD_SHUFFLE(lane_u32, a, b, 0, 2, 4, 6);
    default: return TD_SHUFFLE(lane_u64, a, b, 0, 2);
    }
}

TD_INLINE vector odd_elements(vector a, vector b, size_t width) {
    switch (width) {
    case 1: return TD_SHUFFLE(lane_u8, a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    case 2: return TD_SHUFFLE(lane_u16, a, b, 1, 3, 5, 7, 9, 11, 13, 15);
    case 4: return TD_SHUFFLE(lane_u32, a, b, 1, 3, 5, 7);
    default: return TD_SHUFFLE(lane_u64, a, b, 1, 3);
    }
}

TD_INLINE vector load_lanes(const uint8_t *first, const uint8_t *last) {
    (void)last;
    vector value;
    memcpy(&value, first, sizeof value);
    return value;
}

TD_INLINE vector gather_lanes(const uint8_t *const *stretches, size_t step, size_t at) {
    (void)step;
    return load_lanes(stretches[0] + at, NULL);
}

TD_INLINE void store_lane_pair(uint8_t *dst, size_t lane_stride, vector a, vector b) {
    (void)lane_stride;
    memcpy(dst, &a, sizeof a);
    memcpy(dst + sizeof a, &b, sizeof b);
}

TD_INLINE vector splat(const uint8_t *value, size_t width) {
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        vector whole;
    } element;
    memcpy(&element, value, width);
    switch (width) {
    case 1: return (lane_u8){0} + element.u8;
    case 2: return (vector)((lane_u16){0} + element.u16);
    case 4: return (vector)((lane_u32){0} + element.u32);
    case 8: return (vector)((lane_u64){0} + element.u64);
    default: return element.whole;
    }
}

enum { CAN_STREAM = 0 };

TD_INLINE void stream_lane(uint8_t *dst, const uint8_t *src) {
    memcpy(dst, src, sizeof(vector));
}

TD_INLINE void stream_vector(uint8_t *dst, vector value) {
    memcpy(dst, &value, sizeof value);
}

static inline void finish_streaming(void) {}
