/* An operator's descriptor as JSON. */
#pragma once

#include "core/io/output.h"
#include "core/op/op.h"

void td_write_op_description(td_output *out, const td_op *op);
