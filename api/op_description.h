/* An operator's descriptor as JSON. */
#pragma once

#include "api/document.h"
#include "core/op.h"

json_t *td_describe_op(const td_op *op);
/* An arg's default, or NULL if it has none. */
json_t *td_describe_default(const td_arg_spec *arg);
