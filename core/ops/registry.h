/* The one list of operators. */
#pragma once

#include "core/op/op.h"
#include "core/ops/list.h"

#define TD_DECLARE_OPERATOR(name) extern const td_op td_op_##name;
TD_OPERATORS(TD_DECLARE_OPERATOR)

extern const td_op *const td_ops[];
extern const size_t td_op_count;

/* The name of its folder in core/ops. */
const char *td_op_subject(const td_op *op);

/* The operator's position in td_ops, or -1. Letter case and underscores do not matter. */
int td_op_position(td_string name);
/* The same, with a TD_ERR_NOT_FOUND that gives the nearest name. */
td_status td_op_find(td_string name, const td_place *place, int *position, td_error *err);
