#include "core/kernels/permutation.h"

/* A side of the matrix takes in further axes until its stretches are this long. */
enum { LONG_STRETCH_BYTES = 1024 };

static void append_axis(td_axis_group *group, td_axis axis) {
    group->axes[group->count++] = axis;
    group->size *= axis.extent;
}

/* The axes of dst, without those of extent 1, and joined where they are neighbours in src too. */
static td_axis_group merge_axes(size_t width, int rank, const int64_t *shape, const int *axes) {
    size_t src_strides[TD_MAX_RANK];
    size_t stride = width;
    for (int i = rank - 1; i >= 0; i--) {
        src_strides[i] = stride;
        stride *= (size_t)shape[i];
    }
    td_axis_group merged = {.size = 1}; /* stands for the axes of dst after i */
    for (int i = rank - 1; i >= 0; i--) {
        td_axis axis = {(size_t)shape[axes[i]], src_strides[axes[i]], merged.size * width};
        if (axis.extent == 1) continue;
        td_axis *inner = merged.count > 0 ? &merged.axes[merged.count - 1] : NULL;
        if (inner && axis.src_stride == inner->src_stride * inner->extent) {
            inner->extent *= axis.extent;
            merged.size *= axis.extent;
        } else {
            append_axis(&merged, axis);
        }
    }
    return merged;
}

static td_axis take_axis(td_axis_group *group, int index) {
    td_axis axis = group->axes[index];
    group->count--;
    group->size /= axis.extent;
    for (int i = index; i < group->count; i++) group->axes[i] = group->axes[i + 1];
    return axis;
}

/* Moves to `side` the batch axis that continues its stretches, if they are short and there is one. */
static bool lengthen_stretches(td_permutation *plan, td_axis_group *side) {
    size_t stretch_bytes = side->size * plan->element_bytes;
    if (side->count > 0 && stretch_bytes >= LONG_STRETCH_BYTES) return false;
    for (int i = 0; i < plan->batch.count; i++) {
        const td_axis *axis = &plan->batch.axes[i];
        size_t stride = side == &plan->rows ? axis->dst_stride : axis->src_stride;
        if (stride != stretch_bytes) continue;
        append_axis(side, take_axis(&plan->batch, i));
        return true;
    }
    return false;
}

td_permutation td_permutation_simplify(size_t width, int rank, const int64_t *shape, const int *axes) {
    td_permutation plan = {width, .rows.size = 1, .columns.size = 1, .batch = merge_axes(width, rank, shape, axes)};
    if (plan.batch.count > 0 && plan.batch.axes[0].src_stride == width)
        plan.element_bytes *= take_axis(&plan.batch, 0).extent;
    /* Each turn moves an axis out of the batch, to the shorter side if it can take one, until neither can. */
    for (;;) {
        td_axis_group *shorter = plan.rows.size <= plan.columns.size ? &plan.rows : &plan.columns;
        td_axis_group *longer = shorter == &plan.rows ? &plan.columns : &plan.rows;
        if (!lengthen_stretches(&plan, shorter) && !lengthen_stretches(&plan, longer)) return plan;
    }
}

td_axis_group td_permutation_outer_axes(const td_permutation *plan, const td_axis_group *side) {
    td_axis_group outer = *side;
    take_axis(&outer, 0);
    for (int i = 0; i < plan->batch.count; i++) append_axis(&outer, plan->batch.axes[i]);
    if (outer.count == 0) append_axis(&outer, (td_axis){.extent = 1});
    return outer;
}
