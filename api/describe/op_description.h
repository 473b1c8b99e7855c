/* An operator's descriptor as JSON. */
#pragma once

#include "api/describe/document.h"
#include "core/op/op.h"

json_t *td_describe_op(const td_op *op);
json_t *td_describe_arg(const td_arg_spec *arg);
