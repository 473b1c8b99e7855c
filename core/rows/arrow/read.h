/* Reads an Arrow struct array as a stored pipeline's records, with the answers that they would get as JSON. */
#pragma once

#include "core/rows/arrow/abi.h"
#include "core/rows/records.h"

/* Adds a batch's rows to those before it. The columns may point into its buffers, which are neither written to nor
 * released. */
td_status td_read_arrow_batch(td_records *records, const struct ArrowSchema *schema, const struct ArrowArray *batch);

/* The same for a job that is one batch. */
td_status td_read_arrow(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch);
