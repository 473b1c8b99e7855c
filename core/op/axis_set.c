#include "core/op/axis_set.h"

td_status td_call_axis_set(td_call *call, size_t input, int rank, td_axis_set *set) {
    td_axis_list list;
    TD_TRY(td_call_axis_list(call, input, &list));
    *set = (td_axis_set){0};
    for (int i = 0; i < list.count; i++) {
        int axis;
        TD_TRY(td_call_axis(call, call->input_places[input], list.at[i], rank, &axis));
        if (set->has[axis])
            return td_fail_input(call, input, TD_ERR_ARG, "%s names axis %d twice", call->op->inputs[input].name, axis);
        set->has[axis] = true;
    }
    return TD_OK;
}
