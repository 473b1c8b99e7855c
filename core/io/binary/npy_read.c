#include "core/io/binary/npy.h"

#include "core/io/flat.h"
#include "core/tensor/move.h"

#include <inttypes.h>

static td_status swap_bytes(td_tensor *tensor, td_arena *arena, td_error *err) {
    const char *from = tensor->data;
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    size_t last = td_dtype_size(tensor->dtype) - 1;
    char *to = tensor->data;
    size_t size = td_tensor_bytes(tensor);
    TD_WORK_TILES(tile, size, &arena->work, err) {
        for (size_t i = tile.first; i < tile.end; i++) to[i] = from[i ^ last];
    }
    return TD_OK;
}

/* Each code point takes no more bytes as UTF-8 than it had. */
static td_status utf32_to_utf8(td_string *item, bool big_endian, char **text, const td_place *place, td_work *work,
                               td_error *err) {
    char *start = *text;
    for (size_t at = 0; at < item->size; at += 4) {
        if (at > 0 && at / 4 % TD_TILE == 0) TD_TRY(td_work_poll(work, err));
        uint32_t code_point;
        memcpy(&code_point, item->bytes + at, 4);
        if (big_endian) code_point = __builtin_bswap32(code_point);
        size_t size = td_utf8_encode(*text, code_point);
        if (!size)
            return td_fail(err, TD_ERR_VALUE, place,
                           "a string in the .npy file has U+%04" PRIX32 ", which is no character", code_point);
        *text += size;
    }
    *item = td_span(start, *text);
    return TD_OK;
}

static td_status read_strings(const td_npy_header *header, const td_place *place, td_tensor *tensor, td_arena *arena,
                              td_error *err) {
    if (td_tensor_size_if(tensor, header->item_size) != header->data.size)
        return td_fail(err, TD_ERR_MALFORMED, place,
                       "the .npy array has shape %s and %zu bytes a string, but there are %zu bytes of data",
                       td_shape_text(tensor).text, header->item_size, header->data.size);
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    char *text = td_arena_alloc(arena, header->utf32 ? header->data.size : 0, 1, err);
    if (!text) return td_failure(err);
    td_string *strings = tensor->data;
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++) {
        td_string item = {header->data.bytes + i * header->item_size, header->item_size};
        if (header->utf32) TD_TRY(utf32_to_utf8(&item, header->big_endian, &text, place, &arena->work, err));
        while (item.size && item.bytes[item.size - 1] == '\0') item.size--;
        strings[i] = item;
        TD_TRY(td_work_progress(&arena->work, sizeof item + header->item_size, err));
    }
    return TD_OK;
}

static td_status undo_fortran_order(td_tensor *tensor, td_arena *arena, td_error *err) {
    int64_t stored[TD_MAX_RANK] = {0};
    int axes[TD_MAX_RANK] = {0};
    for (int i = 0; i < tensor->rank; i++) {
        axes[i] = tensor->rank - 1 - i;
        stored[i] = tensor->shape[axes[i]];
    }
    const void *from = tensor->data;
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    return td_move_transposed(tensor->data, from, td_dtype_size(tensor->dtype), tensor->rank, stored, axes, arena, err);
}

td_status td_npy_read_with_times(td_string file, const td_place *place, td_tensor *tensor, td_time_scale *times,
                                 td_arena *arena, td_error *err) {
    td_npy_header header;
    TD_TRY(td_npy_read_header(file, place, times != NULL, &header, err));
    if (times) *times = header.times;
    *tensor = header.tensor;
    if (tensor->dtype == TD_STRING) {
        TD_TRY(read_strings(&header, place, tensor, arena, err));
    } else {
        TD_TRY(td_adopt_bytes(tensor, header.data, "the .npy array", place, arena, err));
        if (header.big_endian) TD_TRY(swap_bytes(tensor, arena, err));
    }
    return header.fortran_order ? undo_fortran_order(tensor, arena, err) : TD_OK;
}

td_status td_npy_read(td_string file, const td_place *place, td_tensor *tensor, td_arena *arena, td_error *err) {
    return td_npy_read_with_times(file, place, tensor, NULL, arena, err);
}
