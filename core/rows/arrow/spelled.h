/* Arrow's cells as the values that a record in JSON would have. */
#pragma once

#include "core/io/output.h"
#include "core/rows/arrow/cells.h"
#include "core/rows/kept.h"

/* Gives a field for each cell. Their text lies in the array or in `scratch`, whose spelling it has. */
td_status td_spell_cells(const td_cells *cells, td_output *scratch, td_kept_field **fields);
