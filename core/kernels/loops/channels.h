/* Transposes with one side of 2 to 8 elements: too narrow for a tile, but whole pixels fit in a few registers. */
#pragma once

#include "core/kernels/loops/vector.h"

/* The inverse of riffle, which transposes a matrix of 2^k columns. */
TD_INLINE void unriffle(vector *deck, size_t count, size_t width, int times) {
    TD_UNROLL
    for (int round = 0; round < times; round++) {
        vector next[MAX_SHUFFLED];
        TD_UNROLL
        for (size_t i = 0; i < count / 2; i++) {
            next[i] = even_elements(deck[2 * i], deck[2 * i + 1], width);
            next[i + count / 2] = odd_elements(deck[2 * i], deck[2 * i + 1], width);
        }
        TD_UNROLL
        for (size_t i = 0; i < count; i++) deck[i] = next[i];
    }
}

/* A riffle needs an even number of vectors, so an odd number of channels takes two from each plane. */
TD_INLINE size_t vectors_per_plane(size_t channels) {
    return 1 + channels % 2;
}

TD_INLINE void pack_step(uint8_t *packed, const uint8_t *const *planes, size_t at, size_t channels, size_t width) {
    size_t depth = vectors_per_plane(channels);
    size_t count = channels * depth;
    vector deck[MAX_SHUFFLED];
    TD_UNROLL
    for (size_t i = 0; i < count; i++) {
        const uint8_t *src = planes[i / depth] + at + i % depth * LANE_BYTES;
        deck[i] = depth == 1 ? load_vector(src) : load_lanes(src, src + depth * LANE_BYTES);
    }
    /* The deck is a matrix of `channels` rows, and one of its sides is a power of two: see riffle and unriffle. */
    bool channels_are_power_of_two = (channels & (channels - 1)) == 0;
    if (channels_are_power_of_two)
        riffle(deck, count, width, log2_exact(channels));
    else
        unriffle(deck, count, width, log2_exact(depth * LANE_BYTES / width));
    TD_UNROLL
    for (size_t i = 0; i < count; i += 2)
        store_lane_pair(packed + i * LANE_BYTES, count * LANE_BYTES, deck[i], deck[i + 1]);
}

TD_INLINE void unpack_step(uint8_t *const *planes, const uint8_t *packed, size_t at, size_t channels, size_t width) {
    size_t depth = vectors_per_plane(channels);
    size_t count = channels * depth;
    vector deck[MAX_SHUFFLED];
    TD_UNROLL
    for (size_t i = 0; i < count; i++) {
        const uint8_t *src = packed + i * LANE_BYTES;
        deck[i] = load_lanes(src, src + count * LANE_BYTES);
    }
    riffle(deck, count, width, log2_exact(depth * LANE_BYTES / width));
    TD_UNROLL
    for (size_t i = 0; i < channels; i++) {
        if (depth == 1)
            store_vector(planes[i] + at, deck[i]);
        else
            store_lane_pair(planes[i] + at, depth * LANE_BYTES, deck[2 * i], deck[2 * i + 1]);
    }
}

/* Both directions share the loops that turn the channel count and the width into constants. */
typedef struct {
    bool packing;
    uint8_t *const *dst;
    const uint8_t *const *src;
    td_pixels pixels;
} channel_job;

TD_INLINE void move_channels(channel_job job, size_t channels, size_t width) {
    /* Local copies, as a store through a byte pointer could otherwise change the tables. */
    uint8_t *dst[TD_MAX_CHANNELS];
    const uint8_t *src[TD_MAX_CHANNELS];
    TD_UNROLL
    for (size_t i = 0; i < channels; i++) {
        dst[i] = job.dst[job.packing ? 0 : i];
        src[i] = job.src[job.packing ? i : 0];
    }
    size_t step = vectors_per_plane(channels) * VECTOR_BYTES;
    size_t plane_bytes = job.pixels.pixels * width;
    for (size_t image = 0; image < job.pixels.images; image++) {
        size_t dst_at = image * job.pixels.dst_stride;
        size_t src_at = image * job.pixels.src_stride;
        for (size_t next = 0; next < plane_bytes; next += step) {
            size_t at = td_min_size(next, plane_bytes - step); /* the last step overlaps the one before */
            if (job.packing)
                pack_step(dst[0] + dst_at + at * channels, src, src_at + at, channels, width);
            else
                unpack_step(dst, src[0] + src_at + at * channels, dst_at + at, channels, width);
        }
    }
}

TD_INLINE void move_channels_of_width(channel_job job, size_t width) {
    switch (job.pixels.channels) {
    case 2: move_channels(job, 2, width); break;
    case 3: move_channels(job, 3, width); break;
    case 4: move_channels(job, 4, width); break;
    case 5: move_channels(job, 5, width); break;
    case 6: move_channels(job, 6, width); break;
    case 7: move_channels(job, 7, width); break;
    default: move_channels(job, 8, width); break;
    }
}

TD_INLINE void move_pixels(channel_job job) {
    switch (job.pixels.width) {
    case 1: move_channels_of_width(job, 1); break;
    case 2: move_channels_of_width(job, 2); break;
    case 4: move_channels_of_width(job, 4); break;
    default: move_channels_of_width(job, 8); break;
    }
}

static void pack_channels(uint8_t *packed, const uint8_t *const *planes, td_pixels pixels) {
    uint8_t *const dst[] = {packed};
    move_pixels((channel_job){true, dst, planes, pixels});
}

static void unpack_channels(uint8_t *const *planes, const uint8_t *packed, td_pixels pixels) {
    const uint8_t *const src[] = {packed};
    move_pixels((channel_job){false, planes, src, pixels});
}
