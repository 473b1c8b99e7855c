#include "core/op/axis_list.h"

#include <inttypes.h>

int td_call_shape_rank(const td_call *call, size_t input) {
    const td_tensor *x = call->in[input];
    bool length_known = x->rank == 1 && (!td_is_type(x) || x->gives_rank) && x->shape[0] >= 0;
    return length_known && x->shape[0] <= TD_MAX_RANK ? (int)x->shape[0] : TD_UNKNOWN_RANK;
}

td_status td_call_axis_list(td_call *call, size_t input, td_axis_list *list) {
    const td_tensor *x = call->in[input];
    const char *name = call->op->inputs[input].name;
    *list = (td_axis_list){.count = TD_UNKNOWN_RANK};
    if (td_is_type(x)) return TD_OK;
    if (x->shape[0] > TD_MAX_RANK)
        return td_fail_input(call, input, TD_ERR_SHAPE, "%s has %" PRId64 " entries, and the highest rank is %d", name,
                             x->shape[0], TD_MAX_RANK);
    list->count = (int)x->shape[0];
    for (int i = 0; i < list->count; i++) list->at[i] = td_index_at(x, (size_t)i);
    return TD_OK;
}
