#include "core/reply/placed_rows.h"

#include "core/tensor/move.h"

/* The sequences stay where they are. */
static td_status place_sequences(td_tensor *tensor, td_placing placing, td_arena *arena, td_error *err) {
    TD_NEW(int64_t, offsets, (size_t)placing.count + 1, arena, err);
    size_t gaps = 0;
    TD_WORK_TILES(tile, (size_t)placing.count, &arena->work, err) {
        for (size_t place = tile.first; place < tile.end; place++) {
            gaps += gaps < placing.rejections.count && td_gap_at(placing, gaps) == (int64_t)place;
            offsets[place + 1] = tensor->offsets[place + 1 - gaps];
        }
    }
    tensor->offsets = offsets;
    tensor->batch = placing.count;
    return TD_OK;
}

static void clear_row(td_dtype dtype, void *row, size_t size) {
    if (dtype != TD_STRING) {
        memset(row, 0, size);
        return;
    }
    for (size_t i = 0; i < size / sizeof(td_string); i++) ((td_string *)row)[i] = td_str("");
}

td_status td_spread_rows(td_tensor *tensor, td_placing placing, td_arena *arena, td_error *err) {
    if (!placing.rejections.count) return TD_OK;
    if (tensor->ragged) return place_sequences(tensor, placing, arena, err);

    const size_t width = td_row_bytes(tensor);
    const char *from = tensor->data;
    char *rows = td_arena_alloc(arena, (size_t)placing.count, width, err);
    if (!rows) return td_failure(err);
    for (size_t i = 0, place = 0; i <= placing.rejections.count; i++) {
        size_t end = (size_t)(i < placing.rejections.count ? td_gap_at(placing, i) : placing.count);
        if (end > place && width)
            TD_TRY(td_move_bytes(rows + place * width, from + (place - i) * width, (end - place) * width, arena, err));
        if (i < placing.rejections.count) clear_row(tensor->dtype, rows + end * width, width);
        TD_TRY(td_work_progress(&arena->work, width, err));
        place = end + 1;
    }
    tensor->data = rows;
    tensor->shape[0] = placing.count;
    return TD_OK;
}
