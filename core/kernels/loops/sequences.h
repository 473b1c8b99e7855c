/* Filling, padding and repeating: each writes its output once, from front to back. */
#pragma once

#include "core/kernels/loops/copy.h"

/* `bytes` is a whole number of the pattern's elements, so stores that overlap agree. */
TD_INLINE void fill_bytes(uint8_t *dst, vector pattern, size_t bytes) {
    if (bytes < VECTOR_BYTES) {
        uint8_t elements[2 * VECTOR_BYTES];
        store_vector(elements, pattern);
        copy_up_to_32(dst, elements, bytes);
        return;
    }
    size_t last = bytes - VECTOR_BYTES;
    size_t at = 0;
    for (; at + VECTOR_BYTES < last; at += (size_t)2 * VECTOR_BYTES) {
        store_vector(dst + at, pattern);
        store_vector(dst + at + VECTOR_BYTES, pattern);
    }
    store_vector(dst + td_min_size(at, last), pattern);
    store_vector(dst + last, pattern);
}

TD_INLINE void fill_row(uint8_t *dst, vector pattern, size_t bytes, bool stream) {
    if (stream)
        for (size_t at = 0; at < bytes; at += LANE_BYTES) stream_lane(dst + at, (const uint8_t *)&pattern);
    else
        fill_bytes(dst, pattern, bytes);
}

static void fill(uint8_t *dst, const uint8_t *value, size_t width, size_t count) {
    bool stream = can_stream_rows(dst, width * count, width * count);
    fill_row(dst, splat(value, width), width * count, stream);
    if (stream) finish_streaming();
}

static void pad_sequences(uint8_t *dst, const uint8_t *src, const td_sequences *sequences, const td_padding *padding) {
    const td_sequences in = *sequences;
    const td_padding pad = *padding;
    vector pattern = splat(pad.value, pad.width);
    size_t pitch = pad.length * in.row_bytes;
    bool stream = can_stream_rows(dst, in.row_bytes, in.batch * pitch);
    for (size_t i = 0; i < in.batch; i++, dst += pitch) {
        size_t start = (size_t)in.offsets[i] * in.row_bytes;
        size_t end = (size_t)in.offsets[i + 1] * in.row_bytes;
        size_t kept = td_min_size(end - start, pitch);
        size_t gap = pitch - kept;
        const uint8_t *from = src + (pad.keep_last ? end - kept : start);
        uint8_t *to = pad.pad_front ? dst + gap : dst;
        if (pad.pad_front) fill_row(dst, pattern, gap, stream);
        write_row(to, from, kept, stream);
        if (!pad.pad_front) fill_row(dst + kept, pattern, gap, stream);
    }
    if (stream) finish_streaming();
}

/* Sequence lengths defeat the branch predictor, so each is rounded up to whole bursts of stores while there is room:
 * the next sequence overwrites the excess. */
TD_INLINE void repeat_elements(uint8_t *dst, const uint8_t *src, td_sequences in, size_t width) {
    const size_t burst = width < 4 ? TD_CACHE_LINE : 2 * TD_CACHE_LINE;
    size_t total = (size_t)(in.offsets[in.batch] - in.offsets[0]) * width, end = 0;
    for (size_t i = 0; i < in.batch; i++) {
        vector pattern = splat(src + i * width, width);
        size_t at = end;
        end += (size_t)(in.offsets[i + 1] - in.offsets[i]) * width;
        if (total - end < burst) {
            fill_bytes(dst + at, pattern, end - at);
            continue;
        }
        do {
            TD_UNROLL
            for (size_t step = 0; step < burst; step += VECTOR_BYTES) store_vector(dst + at + step, pattern);
            at += burst;
        } while (at < end);
    }
}

static void repeat_any_rows(uint8_t *dst, const uint8_t *src, td_sequences in) {
    bool stream = can_stream_rows(dst, in.row_bytes, (size_t)(in.offsets[in.batch] - in.offsets[0]) * in.row_bytes);
    for (size_t i = 0; i < in.batch; i++, src += in.row_bytes) {
        size_t count = (size_t)(in.offsets[i + 1] - in.offsets[i]);
        if (stream)
            for (size_t copy = 0; copy < count; copy++) write_row(dst + copy * in.row_bytes, src, in.row_bytes, true);
        else
            copy_strided_inline(dst, src, (td_spaced_rows){count, in.row_bytes, .dst_stride = in.row_bytes});
        dst += count * in.row_bytes;
    }
    if (stream) finish_streaming();
}

static void repeat_rows(uint8_t *dst, const uint8_t *src, const td_sequences *sequences) {
    switch (sequences->row_bytes) {
    case 1: repeat_elements(dst, src, *sequences, 1); break;
    case 2: repeat_elements(dst, src, *sequences, 2); break;
    case 4: repeat_elements(dst, src, *sequences, 4); break;
    case 8: repeat_elements(dst, src, *sequences, 8); break;
    case 16: repeat_elements(dst, src, *sequences, 16); break;
    default: repeat_any_rows(dst, src, *sequences); break;
    }
}
