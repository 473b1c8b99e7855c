#include "core/kernels/kernels.h"

#include <string.h>

bool td_kernels_select(const char *isa) {
    return strcmp(isa, "auto") == 0 || strcmp(isa, "scalar") == 0;
}

const char *td_kernels_isa(void) {
    return "scalar";
}

static bool is_empty(int rank, const int64_t *shape) {
    for (int i = 0; i < rank; i++)
        if (shape[i] == 0) return true;
    return false;
}

void td_transpose(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes) {
    if (is_empty(rank, shape)) return;
    size_t strides[TD_MAX_RANK];
    size_t count = 1;
    for (int i = rank - 1; i >= 0; i--) {
        strides[i] = count;
        count *= (size_t)shape[i];
    }
    for (size_t to = 0; to < count; to++) {
        size_t from = 0;
        size_t rest = to;
        for (int i = rank - 1; i >= 0; i--) {
            from += rest % (size_t)shape[axes[i]] * strides[axes[i]];
            rest /= (size_t)shape[axes[i]];
        }
        memcpy((char *)dst + to * width, (const char *)src + from * width, width);
    }
}

bool td_transpose_moves_data(int rank, const int64_t *shape, const int *axes) {
    if (is_empty(rank, shape)) return false;
    int previous = -1;
    for (int i = 0; i < rank; i++) {
        if (shape[axes[i]] == 1) continue;
        if (axes[i] < previous) return true;
        previous = axes[i];
    }
    return false;
}

void td_interleave(void *dst, const void *const *sources, size_t count, size_t rows, size_t row_bytes) {
    if (count == 0 || row_bytes == 0) return;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++)
            memcpy((char *)dst + (row * count + i) * row_bytes, (const char *)sources[i] + row * row_bytes, row_bytes);
}

void td_fill(void *dst, const void *value, size_t width, size_t count) {
    if (width == 0) return;
    for (size_t i = 0; i < count; i++) memcpy((char *)dst + i * width, value, width);
}

void td_pad_sequences(void *dst, const void *src, const td_sequences *sequences, const td_padding *padding) {
    size_t pitch = padding->length * sequences->row_bytes;
    if (pitch == 0) return;
    for (size_t i = 0; i < sequences->batch; i++) {
        size_t bytes = (size_t)(sequences->offsets[i + 1] - sequences->offsets[i]) * sequences->row_bytes;
        size_t kept = bytes < pitch ? bytes : pitch;
        size_t from = (size_t)sequences->offsets[i] * sequences->row_bytes + (padding->keep_last ? bytes - kept : 0);
        char *out = (char *)dst + i * pitch;
        if (kept) memcpy(out + (padding->pad_front ? pitch - kept : 0), (const char *)src + from, kept);
        td_fill(out + (padding->pad_front ? 0 : kept), padding->value, padding->width, (pitch - kept) / padding->width);
    }
}

void td_repeat_rows(void *dst, const void *src, const td_sequences *sequences) {
    size_t bytes = sequences->row_bytes;
    if (bytes == 0) return;
    for (size_t i = 0; i < sequences->batch; i++)
        td_fill((char *)dst + (size_t)sequences->offsets[i] * bytes, (const char *)src + i * bytes, bytes,
                (size_t)(sequences->offsets[i + 1] - sequences->offsets[i]));
}
