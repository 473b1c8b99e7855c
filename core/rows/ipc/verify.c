#include "core/rows/ipc/verify.h"

#include "core/rows/arrow/cells.h"

static const char too_short[] = "a buffer is too short for the column's length";

static td_status fail_text(td_ipc_reader *reader, const td_ipc_field *field, size_t position) {
    return td_ipc_fail(reader, field, td_phrase_of("string %zu of a batch is not UTF-8", position).text);
}

TD_INLINE bool offsets_rise(const void *offsets, size_t width, size_t count, uint64_t end) {
    bool falls = td_arrow_offset_at(offsets, width, 0) < 0;
    for (size_t i = 0; i < count; i++)
        falls |= td_arrow_offset_at(offsets, width, i) > td_arrow_offset_at(offsets, width, i + 1);
    return !falls && (uint64_t)td_arrow_offset_at(offsets, width, count) <= end;
}

static td_status verify_offsets(td_ipc_reader *reader, const td_ipc_field *field, size_t size, uint64_t end) {
    size_t count = (size_t)field->array.length;
    const void *offsets = field->buffers[1];
    if (size / field->width <= count) return td_ipc_fail(reader, field, too_short);
    if (field->width == 4 ? offsets_rise(offsets, 4, count, end) : offsets_rise(offsets, 8, count, end)) return TD_OK;
    return td_ipc_fail(reader, field, "the offsets fall, or lie outside the values");
}

static td_string strings_between(const td_ipc_field *field, size_t first, size_t end) {
    const char *bytes = field->buffers[2];
    return td_span(bytes + td_arrow_offset_at(field->buffers[1], field->width, first),
                   bytes + td_arrow_offset_at(field->buffers[1], field->width, end));
}

/* A null may span any bytes. */
static td_status verify_utf8(td_ipc_reader *reader, const td_ipc_field *field) {
    size_t count = (size_t)field->array.length;
    if (td_is_all_ascii(strings_between(field, 0, count))) return TD_OK;
    TD_WORK_TILES(tile, count, &reader->arena->work, reader->err) {
        for (size_t i = tile.first; i < tile.end; i++)
            if (td_ipc_is_present(&field->array, i) && !td_is_utf8(strings_between(field, i, i + 1)))
                return fail_text(reader, field, i);
    }
    return TD_OK;
}

static td_status verify_views(td_ipc_reader *reader, const td_ipc_field *field) {
    const struct ArrowArray *array = &field->array;
    const int64_t *sizes = array->buffers[array->n_buffers - 1];
    for (size_t i = 0; i < (size_t)array->length; i++) {
        if (!td_ipc_is_present(array, i)) continue;
        td_ipc_view view;
        const char *at = (const char *)array->buffers[1] + i * sizeof view;
        memcpy(&view, at, sizeof view);
        td_string text = {at + sizeof view.size, (size_t)view.size};
        if (text.size > TD_IPC_LONGEST_INLINE) {
            bool has_buffer = view.buffer >= 0 && view.buffer < array->n_buffers - 3;
            if (!has_buffer || view.size < 0 || view.start < 0 || (int64_t)view.start + view.size > sizes[view.buffer])
                return td_ipc_fail(reader, field, "a string lies outside its buffer");
            text.bytes = (const char *)array->buffers[2 + (size_t)view.buffer] + view.start;
            TD_TRY(td_ipc_charge(reader, text.size));
        }
        if (field->is_utf8 && !td_is_utf8(text)) return fail_text(reader, field, i);
    }
    return TD_OK;
}

static td_status verify_ranges(td_ipc_reader *reader, const td_ipc_field *field) {
    int64_t items = field->children->array.length;
    for (size_t i = 0; i < (size_t)field->array.length; i++) {
        int64_t start = td_arrow_offset_at(field->buffers[1], field->width, i);
        int64_t length = td_arrow_offset_at(field->buffers[2], field->width, i);
        if (td_ipc_is_present(&field->array, i) && (start < 0 || length < 0 || length > items - start))
            return td_ipc_fail(reader, field, "a list lies outside its items");
    }
    return TD_OK;
}

TD_INLINE bool indices_are_below(const td_ipc_field *field, size_t width, uint64_t end) {
    if (field->is_signed && end > UINT64_C(1) << (8 * width - 1)) end = UINT64_C(1) << (8 * width - 1);
    for (size_t i = 0; i < (size_t)field->array.length; i++) {
        uint64_t index = 0;
        memcpy(&index, (const char *)field->buffers[1] + i * width, width);
        if (index >= end && td_ipc_is_present(&field->array, i)) return false;
    }
    return true;
}

static td_status verify_indices(td_ipc_reader *reader, const td_ipc_field *field) {
    uint64_t end = (uint64_t)field->dictionary->array.length;
    bool are_inside;
    switch (field->width) {
    case 1: are_inside = indices_are_below(field, 1, end); break;
    case 2: are_inside = indices_are_below(field, 2, end); break;
    case 4: are_inside = indices_are_below(field, 4, end); break;
    default: are_inside = indices_are_below(field, 8, end);
    }
    return are_inside ? TD_OK : td_ipc_fail(reader, field, "an index lies outside its dictionary");
}

td_status td_ipc_verify(td_ipc_reader *reader, const td_ipc_field *field, const size_t sizes[3]) {
    size_t count = (size_t)field->array.length, bitmap = (count + 7) / 8;
    uint64_t all = td_size_mul(count, field->width);
    if (count == 0 || field->storage == TD_IPC_OPAQUE) return TD_OK;
    if (field->array.buffers[0] && sizes[0] < bitmap) return td_ipc_fail(reader, field, too_short);
    switch (field->storage) {
    case TD_IPC_BITS: return sizes[1] < bitmap ? td_ipc_fail(reader, field, too_short) : TD_OK;
    case TD_IPC_VALUES:
        if (sizes[1] < all) return td_ipc_fail(reader, field, too_short);
        return field->dictionary ? verify_indices(reader, field) : TD_OK;
    case TD_IPC_TEXT:
        TD_TRY(verify_offsets(reader, field, sizes[1], sizes[2]));
        return field->is_utf8 ? verify_utf8(reader, field) : TD_OK;
    case TD_IPC_VIEWS: return sizes[1] < all ? td_ipc_fail(reader, field, too_short) : verify_views(reader, field);
    case TD_IPC_ITEMS: return verify_offsets(reader, field, sizes[1], (uint64_t)field->children->array.length);
    case TD_IPC_RANGES:
        return sizes[1] < all || sizes[2] < all ? td_ipc_fail(reader, field, too_short) : verify_ranges(reader, field);
    default:
        for (int64_t i = 0; i < field->array.n_children; i++)
            if ((uint64_t)field->children[i].array.length < all)
                return td_ipc_fail(reader, &field->children[i], "there are too few values");
        return TD_OK;
    }
}
