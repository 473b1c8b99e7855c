#include "core/tensor/flagged_rows.h"

#include "core/base/inline.h"
#include "core/tensor/move.h"

enum { NO_ROW = -1, SHORT_BYTES = 4096 };

static int64_t length_of(const td_tensor *tensor, int64_t row) {
    return td_row_start(tensor, row + 1) - td_row_start(tensor, row);
}

static td_status reshape(td_tensor *tensor, const bool *flags, int64_t stand_in, td_arena *arena, td_error *err) {
    const td_tensor all = *tensor;
    const int64_t count = td_row_count(&all);
    if (!all.ragged) {
        int64_t dropped = 0;
        for (int64_t row = 0; row < count; row++) dropped += ((const uint8_t *)flags)[row];
        if (stand_in == NO_ROW) tensor->shape[0] -= dropped;
        return TD_OK;
    }
    TD_NEW(int64_t, offsets, (size_t)count + 1, arena, err);
    tensor->offsets = offsets;
    tensor->batch = tensor->shape[0] = 0;
    for (int64_t row = 0; row < count; row++) {
        if (flags[row] && stand_in == NO_ROW) continue;
        tensor->shape[0] += length_of(&all, flags[row] ? stand_in : row);
        offsets[++tensor->batch] = tensor->shape[0];
    }
    return TD_OK;
}

static td_status append_rows(char **to, const td_tensor *from, size_t row_bytes, int64_t first, int64_t end,
                             td_arena *arena, td_error *err) {
    size_t skipped = (size_t)td_row_start(from, first) * row_bytes;
    size_t size = (size_t)td_row_start(from, end) * row_bytes - skipped;
    const char *bytes = (const char *)from->data + skipped;
    if (size > SHORT_BYTES)
        TD_TRY(td_move_bytes(*to, bytes, size, arena, err));
    else if (size)
        memcpy(*to, bytes, size);
    *to += size;
    return TD_OK;
}

/* Flags come at random, so there is no branch: a flagged row is copied too, and the next good one overwrites it. */
TD_INLINE char *keep_rows(char *restrict to, const char *from, const bool *flags, td_tile tile, size_t row_bytes) {
    for (size_t row = tile.first; row < tile.end; row++) {
        memcpy(to, from + row * row_bytes, row_bytes);
        to += (size_t)!flags[row] * row_bytes;
    }
    return to;
}

static td_status drop_narrow_rows(char *to, const td_tensor *all, const bool *flags, td_arena *arena, td_error *err) {
    const size_t row_bytes = td_row_bytes(all);
    const bool *last_good = memrchr(flags, false, (size_t)all->shape[0]);
    const size_t count = last_good ? (size_t)(last_good - flags) + 1 : 0;
    TD_WORK_TILES(tile, count, &arena->work, err) {
        if (row_bytes == 4)
            to = keep_rows(to, all->data, flags, tile, 4);
        else if (row_bytes == 8)
            to = keep_rows(to, all->data, flags, tile, 8);
        else
            to = keep_rows(to, all->data, flags, tile, 16);
    }
    return TD_OK;
}

td_status td_replace_rows(td_tensor *tensor, const bool *flags, int64_t stand_in, td_arena *arena, td_error *err) {
    const td_tensor all = *tensor;
    const int64_t count = td_row_count(&all);
    if (!memchr(flags, true, (size_t)count)) return TD_OK;
    TD_TRY(reshape(tensor, flags, stand_in, arena, err));
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    char *to = tensor->data;
    const size_t row_bytes = td_row_bytes(&all);
    if (stand_in == NO_ROW && !all.ragged && (row_bytes == 4 || row_bytes == 8 || row_bytes == 16))
        return drop_narrow_rows(to, &all, flags, arena, err);
    for (int64_t first = 0, end; first < count; first = end + 1) {
        const bool *flagged = memchr(flags + first, true, (size_t)(count - first));
        end = flagged ? flagged - flags : count;
        TD_TRY(append_rows(&to, &all, row_bytes, first, end, arena, err));
        if (flagged && stand_in != NO_ROW)
            TD_TRY(append_rows(&to, &all, row_bytes, stand_in, stand_in + 1, arena, err));
    }
    return TD_OK;
}

td_status td_drop_rows(td_tensor *tensor, const bool *flags, td_arena *arena, td_error *err) {
    return td_replace_rows(tensor, flags, NO_ROW, arena, err);
}
