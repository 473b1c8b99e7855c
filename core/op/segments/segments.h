/* Runs of rows that lie one after another: ragged rows, or those along one axis of a dense tensor. */
#pragma once

#include "core/base/inline.h"
#include "core/memory/work.h"

typedef struct {
    size_t count;
    const int64_t *offsets; /* count + 1 rising row indices; or NULL, and each has `length` rows */
    size_t length;
    size_t width; /* elements in a row */
} td_segments;

TD_INLINE size_t td_segment_start(const td_segments *segments, size_t segment) {
    return segments->offsets ? (size_t)segments->offsets[segment] : segment * segments->length;
}

/* The end of the segments from `first` on that a kernel can take in one call: they have one column, and at most
 * `longest` rows each, and make about a tile. It is `first` if that one is not such. */
TD_INLINE size_t td_short_segments_end(const td_segments *segments, size_t first, size_t longest) {
    if (segments->width != 1) return first;
    size_t end = first;
    for (size_t work = 0; end < segments->count && work < TD_TILE; end++) {
        size_t length = td_segment_start(segments, end + 1) - td_segment_start(segments, end);
        if (length > longest) break;
        work += 1 + length;
    }
    return end;
}
