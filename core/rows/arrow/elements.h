/* Arrow's single values as elements of a declared input. */
#pragma once

#include "core/rows/arrow/cells.h"
#include "core/rows/values/gaps.h"

/* Gives a vector in the dtype of gaps->input, and marks the missing elements, which it leaves unfilled. The vector is
 * the array's own memory only if there are none. */
td_status td_cells_elements(const td_cells *cells, td_gaps *gaps, td_tensor *elements);
