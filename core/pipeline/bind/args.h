/* Reads one given value as an operator's declared arg. */
#pragma once

#include "core/op/op.h"
#include "core/pipeline/bind/value.h"

/* `dtype` is the one that an element or a result has. */
td_status td_arg_read(const td_arg_spec *spec, td_value *value, td_dtype dtype, td_arg *arg, td_arena *arena,
                      td_error *err);
