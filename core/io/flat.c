#include "core/io/flat.h"

#include "core/tensor/ragged.h"

#include <inttypes.h>

static bool has_only_zeros_and_ones(td_string bytes) {
    unsigned char all = 0;
    for (size_t i = 0; i < bytes.size; i++) all |= (unsigned char)bytes.bytes[i];
    return all <= 1;
}

td_status td_adopt_bytes(td_tensor *tensor, td_string bytes, const char *what, const td_place *place, td_arena *arena,
                         td_error *err) {
    size_t width = td_dtype_size(tensor->dtype);
    uint64_t needed = td_tensor_size_if(tensor, width);
    if (needed != bytes.size)
        return td_fail(err, TD_ERR_MALFORMED, place, "%s is %s %s, which takes %s%" PRIu64 " bytes, but it has %zu",
                       what, td_dtype_name(tensor->dtype), td_shape_text(tensor).text,
                       needed == UINT64_MAX ? "over " : "", needed, bytes.size);
    TD_TRY(td_tensor_check_size(tensor, arena, err));
    tensor->data = (void *)bytes.bytes;
    if (tensor->dtype == TD_BOOL ? has_only_zeros_and_ones(bytes) : (uintptr_t)bytes.bytes % width == 0) return TD_OK;
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    if (tensor->dtype != TD_BOOL)
        memcpy(tensor->data, bytes.bytes, bytes.size);
    else
        for (size_t i = 0; i < bytes.size; i++) ((uint8_t *)tensor->data)[i] = bytes.bytes[i] != 0;
    return TD_OK;
}

enum { SUFFIX_SIZE = 8 };

static bool has_suffix(td_string name, const char *suffix) {
    return name.size > SUFFIX_SIZE && memcmp(name.bytes + name.size - SUFFIX_SIZE, suffix, SUFFIX_SIZE) == 0;
}

td_string td_without_ragged_suffix(td_string name) {
    if (has_suffix(name, ".lengths") || has_suffix(name, ".offsets")) name.size -= SUFFIX_SIZE;
    return name;
}

static bool is_companion(const td_value *value) {
    return td_without_ragged_suffix(value->name).size != value->name.size;
}

static td_status join(td_values values, const td_index *names, td_value *companion, td_arena *arena, td_error *err) {
    td_string name = td_without_ragged_suffix(companion->name);
    int64_t owner = td_index_find(names, name);
    if (owner < 0 || is_companion(&values.items[owner]))
        return td_fail(err, TD_ERR_ARG, &companion->place, "there is %s, but no input %s for it to split",
                       td_quote(companion->name).text, td_quote(name).text);
    td_tensor splits, *rows = &values.items[owner].tensor;
    TD_TRY(td_value_settle(companion, TD_INTEGERS, &splits, arena, err));
    if (has_suffix(companion->name, ".lengths"))
        return td_split_by_lengths(rows, td_excerpt(name).text, &splits, &companion->place, arena, err);
    return td_split_by_offsets(rows, td_excerpt(name).text, &splits, &companion->place, arena, err);
}

td_status td_join_ragged_values(td_buffer *buffer, td_arena *arena, td_error *err) {
    td_values values = td_values_in(buffer);
    size_t first = 0;
    while (first < values.count && !is_companion(&values.items[first])) first++;
    if (first == values.count) return TD_OK;

    td_index names;
    TD_TRY(td_values_index(values, &names, arena, err));
    for (size_t i = first; i < values.count; i++)
        if (is_companion(&values.items[i])) TD_TRY(join(values, &names, &values.items[i], arena, err));
    size_t kept = first;
    for (size_t i = first; i < values.count; i++)
        if (!is_companion(&values.items[i])) values.items[kept++] = values.items[i];
    buffer->size = kept * sizeof(td_value);
    return TD_OK;
}

td_status td_split_ragged_values(td_values *values, td_arena *arena, td_error *err) {
    TD_NEW(td_value, dense, values->count * 2, arena, err);
    size_t count = 0;
    for (const td_value *value = values->items; value < values->items + values->count; value++) {
        td_value *rows = &dense[count++];
        *rows = *value;
        rows->tensor.ragged = false;
        if (!value->tensor.ragged) continue;

        td_value *lengths = &dense[count++];
        TD_NEW(char, name, value->name.size + SUFFIX_SIZE + 1, arena, err);
        lengths->name = td_span(name, stpcpy(mempcpy(name, value->name.bytes, value->name.size), ".lengths"));
        TD_TRY(td_lengths_of(&value->tensor, &lengths->tensor, arena, err));
    }
    *values = (td_values){dense, count};
    return TD_OK;
}
