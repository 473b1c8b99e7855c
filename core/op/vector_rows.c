#include "core/op/vector_rows.h"

#include <inttypes.h>

/* `rank` is that of the concatenated rows. */
static bool may_be_dense(int64_t axis, int rank) {
    return axis < 0 && (rank == TD_UNKNOWN_RANK || axis > -rank);
}

td_status td_call_check_dense_axis(td_call *call, int64_t axis, const char *instead) {
    const td_tensor *x = call->in[0];
    if (!x->ragged || may_be_dense(axis, x->rank)) return TD_OK;
    td_phrase name = td_op_input_name(call->op, 0);
    if (x->rank == 1)
        return td_fail_input(
            call, 0, TD_ERR_SHAPE,
            "%s is ragged rows of single values, so it has no dense axis; for each row's items, use " TD_PLAIN,
            name.text, instead);
    return td_fail_input(call, 0, TD_ERR_SHAPE,
                         "%s is ragged, so an axis must be a dense one, counted from the end as -1 is, and not %" PRId64
                         "; for each row's items, use " TD_PLAIN,
                         name.text, axis, instead);
}

td_status td_call_check_dense_axes(td_call *call, const td_axis_list *axes, const char *instead) {
    if (call->in[0]->ragged && axes->count == 0)
        return td_fail_input(call, 0, TD_ERR_SHAPE,
                             "%s is ragged, so give axes that are dense, such as [-1] for rows of vectors; for each "
                             "row's items, use " TD_PLAIN,
                             td_op_input_name(call->op, 0).text, instead);
    for (int i = 0; i < axes->count; i++) TD_TRY(td_call_check_dense_axis(call, axes->at[i], instead));
    return TD_OK;
}

td_status td_call_check_new_dense_axes(td_call *call, const td_axis_list *axes) {
    const td_tensor *x = call->in[0];
    for (int i = 0; i < axes->count && x->ragged; i++)
        if (!may_be_dense(axes->at[i], x->rank == TD_UNKNOWN_RANK ? x->rank : x->rank + axes->count))
            return td_fail_input(call, 0, TD_ERR_SHAPE,
                                 "%s is ragged, so a new axis must come after its items' axis, and be counted from the "
                                 "end as -1 is, and not %" PRId64,
                                 td_op_input_name(call->op, 0).text, axes->at[i]);
    return TD_OK;
}
