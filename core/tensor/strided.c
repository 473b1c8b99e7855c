#include "core/tensor/strided.h"

typedef struct {
    int64_t extent, stride;
} loop;

TD_INLINE void copy_plane(char *restrict dst, const char *restrict src, loop columns, loop rows, size_t size) {
    for (int64_t row = 0; row < rows.extent; row++, dst += (size_t)columns.extent * size) {
        const char *from = src + row * rows.stride;
        if (columns.stride == 0)
            for (int64_t i = 0; i < columns.extent; i++) td_copy_item(dst + (size_t)i * size, from, size);
        else
            for (int64_t i = 0; i < columns.extent; i++)
                td_copy_item(dst + (size_t)i * size, from + i * columns.stride, size);
    }
}

/* Loops are innermost first. Returns the end of what it wrote. */
static char *copy_loops(char *dst, const char *src, const loop *loops, int depth, size_t size) {
    if (depth <= 2) {
        TD_WITH_ROW_SIZE(size, copy_plane, dst, src, loops[0], loops[1])
        return dst + (size_t)(loops[0].extent * loops[1].extent) * size;
    }
    loop outer = loops[depth - 1];
    for (int64_t i = 0; i < outer.extent; i++) dst = copy_loops(dst, src + i * outer.stride, loops, depth - 1, size);
    return dst;
}

void td_copy_strided(void *dst, const void *src, size_t width, const td_strided *view) {
    loop loops[TD_MAX_RANK] = {{1, 0}, {1, 0}};
    int depth = 0; /* so many loops, over items of `width` bytes, stand for the axes after `axis` */
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        loop next = {view->shape[axis], view->strides[axis]};
        if (next.extent == 0) return;
        if (next.extent == 1) continue;
        if (depth == 0 && next.stride == (int64_t)width)
            width *= (size_t)next.extent; /* a contiguous stretch moves as one item */
        else if (depth > 0 && next.stride == loops[depth - 1].stride * loops[depth - 1].extent)
            loops[depth - 1].extent *= next.extent; /* this axis carries on where the last loop ends */
        else
            loops[depth++] = next;
    }
    copy_loops(dst, src, loops, depth, width);
}
