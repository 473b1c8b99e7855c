#include "core/op/sizes.h"

td_tensor td_type_of(const td_tensor *x) {
    td_tensor type = td_type(x->dtype, x->rank, x->ragged);
    for (int axis = 0; axis < x->rank; axis++) type.shape[axis] = x->shape[axis];
    if (x->ragged) type.batch = x->batch;
    return type;
}

td_tensor td_sequences_type(const td_tensor *x) {
    td_tensor type = td_type_of(x);
    if (x->ragged) return type;
    type.ragged = true;
    type.batch = type.shape[0];
    if (type.rank > 1) td_remove_axis(&type, 0);
    type.shape[0] = TD_UNKNOWN_SIZE;
    return type;
}

static bool size_fits(int64_t size, int64_t claimed) {
    return !td_size_is_fixed(claimed) || size == claimed;
}

bool td_has_type(const td_tensor *tensor, const td_tensor *type) {
    if (tensor->dtype != type->dtype || tensor->ragged != type->ragged) return false;
    if (type->ragged && !size_fits(tensor->batch, type->batch)) return false;
    for (int axis = 0; axis < type->rank; axis++)
        if (!size_fits(tensor->shape[axis], type->shape[axis])) return false;
    return type->rank == TD_UNKNOWN_RANK || tensor->rank == type->rank;
}

void td_forget_sizes(td_tensor *type) {
    *type = td_type(type->dtype, type->rank, type->ragged);
}

void td_insert_axis(td_tensor *type, int axis, int64_t size) {
    for (int i = type->rank++; i > axis; i--) type->shape[i] = type->shape[i - 1];
    type->shape[axis] = size;
}

void td_remove_axis(td_tensor *type, int axis) {
    type->rank--;
    for (int i = axis; i < type->rank; i++) type->shape[i] = type->shape[i + 1];
    type->shape[type->rank] = TD_UNKNOWN_SIZE;
}
