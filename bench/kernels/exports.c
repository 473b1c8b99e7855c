/* The kernels, visible to ctypes and with flat arguments. */
#include "core/kernels/isa.h"
#include "core/kernels/kernels.h"

#pragma GCC visibility push(default)

bool bench_select(const char *isa) {
    return td_isa_select(isa);
}

const char *bench_isa(void) {
    return td_isa_name(td_isa_selected());
}

void bench_transpose(void *dst, const void *src, size_t width, size_t rank, const int64_t *shape, const int *axes) {
    td_transpose(dst, src, width, (int)rank, shape, axes);
}

void bench_interleave(void *dst, const void *const *sources, size_t count, size_t rows, size_t row_bytes) {
    td_interleave(dst, sources, count, rows, row_bytes);
}

void bench_pad(void *dst, const void *src, const int64_t *offsets, size_t batch, size_t row_bytes, size_t length,
               const void *value, size_t width) {
    td_pad_sequences(dst, src, &(td_sequences){offsets, batch, row_bytes}, &(td_padding){length, value, width});
}

void bench_repeat(void *dst, const void *src, const int64_t *offsets, size_t batch, size_t row_bytes) {
    td_repeat_rows(dst, src, &(td_sequences){offsets, batch, row_bytes});
}

#pragma GCC visibility pop
