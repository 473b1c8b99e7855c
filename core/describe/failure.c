#include "core/describe/failure.h"

const char *td_failure_name(td_status status) {
    static const char *const names[TD_FIRST_CALLER_STATUS] = {
        [TD_ERR_MALFORMED] = "malformed",       [TD_ERR_NOT_FOUND] = "not_found",  [TD_ERR_ARG] = "invalid_argument",
        [TD_ERR_VALUE] = "invalid_value",       [TD_ERR_DTYPE] = "dtype_mismatch", [TD_ERR_SHAPE] = "shape_mismatch",
        [TD_ERR_UNWRITABLE] = "not_acceptable", [TD_ERR_TOO_LARGE] = "too_large",  [TD_ERR_BUSY] = "busy",
        [TD_ERR_TIMEOUT] = "timeout",           [TD_ERR_INTERNAL] = "internal",
    };
    return names[status];
}
