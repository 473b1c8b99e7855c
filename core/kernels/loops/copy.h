/* Copies of rows whose size is known only at stretch time, without a call to memcpy for each short one. */
#pragma once

#include "core/kernels/loops/vector.h"

enum { LIBC_COPY_BYTES = 2048 };

/* For `chunk` <= bytes <= 2 * chunk: two moves that overlap in the middle. */
TD_INLINE void copy_ends(uint8_t *dst, const uint8_t *src, size_t bytes, size_t chunk) {
    memcpy(dst, src, chunk);
    memcpy(dst + bytes - chunk, src + bytes - chunk, chunk);
}

/* For at least one vector. All before `at` is copied; the final vector ends with the row, and may overlap
 * the others. */
TD_INLINE void copy_vectors(uint8_t *dst, const uint8_t *src, size_t bytes) {
    size_t last = bytes - VECTOR_BYTES;
    size_t at = 0;
    for (; at + VECTOR_BYTES < last; at += (size_t)2 * VECTOR_BYTES) {
        store_vector(dst + at, load_vector(src + at));
        store_vector(dst + at + VECTOR_BYTES, load_vector(src + at + VECTOR_BYTES));
    }
    if (at < last) store_vector(dst + at, load_vector(src + at));
    store_vector(dst + last, load_vector(src + last));
}

TD_INLINE void copy_up_to_32(uint8_t *dst, const uint8_t *src, size_t bytes) {
    if (bytes >= 16)
        copy_ends(dst, src, bytes, 16);
    else if (bytes >= 8)
        copy_ends(dst, src, bytes, 8);
    else if (bytes >= 4)
        copy_ends(dst, src, bytes, 4);
    else if (bytes >= 2)
        copy_ends(dst, src, bytes, 2);
    else if (bytes == 1)
        *dst = *src;
}

TD_INLINE void copy_bytes(uint8_t *dst, const uint8_t *src, size_t bytes) {
    if (bytes < 32)
        copy_up_to_32(dst, src, bytes);
    else if (bytes < LIBC_COPY_BYTES)
        copy_vectors(dst, src, bytes);
    else
        memcpy(dst, src, bytes);
}

/* Streams the whole cache lines of dst; those it shares with its neighbours take ordinary stores. */
TD_INLINE void stream_lines(uint8_t *dst, const uint8_t *src, size_t bytes) {
    size_t to_next_line = -(uintptr_t)dst % TD_CACHE_LINE; /* dst plus its negative is 0, a multiple of a line */
    size_t at = td_min_size(to_next_line, bytes);
    copy_bytes(dst, src, at);
    for (; at + TD_CACHE_LINE <= bytes; at += TD_CACHE_LINE) {
        TD_UNROLL
        for (size_t i = 0; i < TD_CACHE_LINE; i += VECTOR_BYTES) stream_vector(dst + at + i, load_vector(src + at + i));
    }
    copy_bytes(dst + at, src + at, bytes - at);
}

TD_INLINE void prefetch_shared_lines(const uint8_t *dst, size_t bytes) {
    if ((uintptr_t)dst % TD_CACHE_LINE) __builtin_prefetch(dst);
    if ((uintptr_t)(dst + bytes) % TD_CACHE_LINE) __builtin_prefetch(dst + bytes - 1);
}

/* Rows written in order complete each other's cache lines, so all of each can be streamed if it is whole lanes. */
TD_INLINE bool can_stream_rows(const uint8_t *dst, size_t row_bytes, size_t output_bytes) {
    return CAN_STREAM && td_is_worth_streaming(output_bytes) && ((uintptr_t)dst | row_bytes) % LANE_BYTES == 0;
}

TD_INLINE void write_row(uint8_t *dst, const uint8_t *src, size_t bytes, bool stream) {
    if (stream)
        for (size_t at = 0; at < bytes; at += LANE_BYTES) stream_lane(dst + at, src + at);
    else
        copy_bytes(dst, src, bytes);
}

TD_INLINE void copy_strided_exact(uint8_t *dst, const uint8_t *src, td_spaced_rows rows, size_t bytes) {
#pragma GCC unroll 4
    for (size_t i = 0; i < rows.count; i++) memcpy(dst + i * rows.dst_stride, src + i * rows.src_stride, bytes);
}

TD_INLINE void copy_strided_ends(uint8_t *dst, const uint8_t *src, td_spaced_rows rows, size_t chunk) {
    for (size_t i = 0; i < rows.count; i++)
        copy_ends(dst + i * rows.dst_stride, src + i * rows.src_stride, rows.bytes, chunk);
}

TD_INLINE void copy_strided_inline(uint8_t *dst, const uint8_t *src, td_spaced_rows rows) {
    if (rows.bytes > 32) {
        for (size_t i = 0; i < rows.count; i++)
            copy_bytes(dst + i * rows.dst_stride, src + i * rows.src_stride, rows.bytes);
        return;
    }
    switch (rows.bytes) {
    case 1: copy_strided_exact(dst, src, rows, 1); break;
    case 2: copy_strided_exact(dst, src, rows, 2); break;
    case 3: copy_strided_ends(dst, src, rows, 2); break;
    case 4: copy_strided_exact(dst, src, rows, 4); break;
    case 5 ... 7: copy_strided_ends(dst, src, rows, 4); break;
    case 8: copy_strided_exact(dst, src, rows, 8); break;
    case 9 ... 15: copy_strided_ends(dst, src, rows, 8); break;
    case 16: copy_strided_exact(dst, src, rows, 16); break;
    default: copy_strided_ends(dst, src, rows, 16); break;
    }
}

static void copy_strided(uint8_t *dst, const uint8_t *src, td_spaced_rows rows) {
    copy_strided_inline(dst, src, rows);
}

static void interleave_rows(uint8_t *dst, const void *const *sources, size_t count, size_t rows, size_t row_bytes) {
    bool stream = can_stream_rows(dst, row_bytes, count * rows * row_bytes);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++, dst += row_bytes)
            write_row(dst, (const uint8_t *)sources[i] + row * row_bytes, row_bytes, stream);
    if (stream) finish_streaming();
}
