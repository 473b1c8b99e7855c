#include "core/tensor/tensor.h"

#include "core/base/half.h"
#include "core/numbers/single.h"

#include <inttypes.h>
#include <math.h>

bool td_same_shape(const td_tensor *a, const td_tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

uint64_t td_tensor_size_if(const td_tensor *tensor, size_t width) {
    uint64_t size = width;
    for (int axis = 0; axis < tensor->rank; axis++) size = td_size_mul(size, (uint64_t)tensor->shape[axis]);
    return size;
}

td_status td_tensor_check_size(const td_tensor *tensor, const td_arena *arena, td_error *err) {
    uint64_t bytes = sizeof(td_string); /* the widest element, so that the shape stays valid for any dtype */
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->shape[axis]) bytes = td_size_mul(bytes, (uint64_t)tensor->shape[axis]);
    if (bytes <= INT64_MAX) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, NULL, "shape %s is past any memory, let alone " TD_PLAIN,
                   td_shape_text(tensor).text, arena->memory->names.request_memory);
}

td_status td_tensor_alloc(td_tensor *tensor, td_arena *arena, td_error *err) {
    TD_TRY(td_tensor_check_size(tensor, arena, err));
    tensor->data = td_arena_alloc(arena, td_tensor_bytes(tensor), 1, err);
    return tensor->data ? TD_OK : td_failure(err);
}

uint64_t td_text_bytes(const td_tensor *tensor) {
    if (tensor->dtype != TD_STRING) return 0;
    const td_string *strings = tensor->data;
    unsigned __int128 total = 0;
    /* No string fills an address space, so a sum of four needs no carry. */
    size_t i = 0, count = td_tensor_count(tensor);
    for (; i + 4 <= count; i += 4)
        total += strings[i].size + strings[i + 1].size + strings[i + 2].size + strings[i + 3].size;
    for (; i < count; i++) total += strings[i].size;
    return total > UINT64_MAX ? UINT64_MAX : (uint64_t)total;
}

int td_nested_shape(const td_tensor *tensor, int64_t extents[TD_MAX_RANK + 1]) {
    if (!tensor->ragged) {
        memcpy(extents, tensor->shape, sizeof tensor->shape);
        return tensor->rank;
    }
    /* The axis of rows becomes two: the sequences, and their lengths. */
    memcpy(extents + 1, tensor->shape, sizeof tensor->shape);
    extents[0] = tensor->batch;
    extents[1] = TD_UNKNOWN_SIZE;
    return tensor->rank + 1;
}

td_phrase td_extents_text(const int64_t *extents, int rank, bool ragged) {
    td_phrase inside = {""};
    for (int axis = 0; axis < rank; axis++) {
        int64_t extent = ragged && axis == 1 ? TD_UNKNOWN_SIZE : extents[axis];
        inside = td_phrase_of("%s%s%" PRId64, inside.text, axis ? "," : "", extent);
    }
    return td_phrase_of("[%s]", inside.text);
}

td_phrase td_shape_text(const td_tensor *tensor) {
    int64_t extents[TD_MAX_RANK + 1];
    int rank = td_nested_shape(tensor, extents);
    return td_extents_text(extents, rank, false);
}

td_phrase td_element_text(const td_tensor *tensor, size_t i) {
    td_dtype dtype = tensor->dtype;
    if (dtype == TD_STRING) return td_quote(((const td_string *)tensor->data)[i]);
    if (dtype == TD_BOOL) return td_phrase_of("%s", td_integer_at(tensor, i) ? "true" : "false");
    if (dtype == TD_UINT64) return td_phrase_of("%" PRIu64, (uint64_t)td_integer_at(tensor, i));
    if (td_dtype_in(dtype, TD_INTEGERS)) return td_phrase_of("%" PRId64, td_integer_at(tensor, i));

    double value = td_float_at(tensor, i);
    if (isnan(value)) return td_phrase_of("NaN");
    if (isinf(value)) return td_phrase_of("%s", value < 0 ? "-Infinity" : "Infinity");
    td_phrase phrase;
    char *end =
        dtype == TD_FLOAT64 ? td_format_float64(phrase.text, value) : td_format_float32(phrase.text, (float)value);
    *end = '\0';
    return phrase;
}

int64_t td_row_of(const td_tensor *tensor, size_t i) {
    int64_t row = (int64_t)(i / td_extent(tensor, 1, tensor->rank)), sequence = 0;
    if (!tensor->ragged) return row;
    for (int64_t end = tensor->batch; end - sequence > 1;) {
        int64_t middle = sequence + (end - sequence) / 2;
        if (tensor->offsets[middle] <= row)
            sequence = middle;
        else
            end = middle;
    }
    return sequence;
}
