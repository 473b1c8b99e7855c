/* Arrow's strings and binaries, in any layout, as views of the array's own bytes. */
#pragma once

#include "core/rows/arrow/cells.h"

/* Fills a string for each cell. That of a null is not to be read. */
td_status td_cells_strings(const td_cells *cells, td_string *strings);
