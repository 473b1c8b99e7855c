/* Makes the fields of a body from its Schema table. */
#pragma once

#include "core/rows/ipc/field.h"
#include "core/rows/ipc/flat.h"

/* `root` becomes the struct of the columns, and the head of the list of those with a dictionary. It must not move, and
 * points into the table's bytes. */
td_status td_ipc_read_schema(td_ipc_reader *reader, td_flat_table schema, td_ipc_field *root);
