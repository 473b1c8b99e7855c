/* A run's result as a batch of the Arrow C Data Interface. */
#pragma once

#include "core/embed/include/tensord.h"
#include "core/embed/run.h"

/* Gives a struct array with a column for each output of an executed run. [B] is a plain column, each further axis a
 * fixed-size list, and a ragged axis a list; bfloat16 becomes float32. A row-wise pipeline has a row for each record.
 * Other outputs need not agree in their rows, so they make one row, in which each one's first axis is a list.
 *
 * The batch outlives the run. Any part of it may be moved out, and released on any thread. After a failure both
 * structs are marked as released. */
td_status td_write_arrow(td_run *run, struct ArrowSchema *schema, struct ArrowArray *array);
