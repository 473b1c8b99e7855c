#include "core/describe/op_list.h"

#include "core/describe/op_description.h"
#include "core/ops/registry.h"

void td_write_op_list(td_output *out) {
    td_output_text(out, "{\"ops\":[");
    for (size_t i = 0; i < td_op_count; i++) {
        if (i) td_output_text(out, ",");
        td_write_op_description(out, td_ops[i]);
    }
    td_output_text(out, "]}");
}

td_problem td_problem_of(td_status status) {
    static const td_problem problems[TD_FIRST_CALLER_STATUS] = {
        [TD_OK] = {200, NULL},
        [TD_ERR_MALFORMED] = {400, "malformed"},
        [TD_ERR_NOT_FOUND] = {404, "not_found"},
        [TD_ERR_UNWRITABLE] = {406, "not_acceptable"},
        [TD_ERR_TOO_LARGE] = {413, "too_large"},
        [TD_ERR_ARG] = {422, "invalid_argument"},
        [TD_ERR_VALUE] = {422, "invalid_value"},
        [TD_ERR_DTYPE] = {422, "dtype_mismatch"},
        [TD_ERR_SHAPE] = {422, "shape_mismatch"},
        [TD_ERR_INTERNAL] = {500, "internal"},
        [TD_ERR_BUSY] = {503, "busy"},
        [TD_ERR_TIMEOUT] = {504, "timeout"},
    };
    return problems[status];
}
