/* A table whose columns come as typed tensors, named as the fields of a record are. */
#pragma once

#include "core/rows/inputs.h"

/* Adds an input for each that reads one of `columns`. The table's other columns may have been read as records. */
td_status td_read_typed_columns(td_inputs *inputs, td_values columns);
