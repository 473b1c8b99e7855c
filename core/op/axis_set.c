#include "core/op/axis_set.h"

#include "core/op/sizes.h"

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

bool td_spares_first_axis(const td_axis_list *axes) {
    for (int i = 0; i < axes->count; i++)
        if (axes->at[i] <= 0) return false;
    return axes->count != TD_UNKNOWN_RANK;
}

td_status td_call_axes_within_records(td_call *call, size_t input, size_t axes, bool all) {
    td_axis_list list = {.count = TD_MAX_RANK};
    if (!all) TD_TRY(td_call_axis_list(call, axes, &list));
    for (int i = 0; i < list.count; i++)
        TD_TRY(td_call_within_records(call, input, all ? i : list.at[i], "give axes that leave that one out"));
    return TD_OK;
}
