/* Reads an Arrow struct array as a stored pipeline's records, with the answers that they would get as JSON. */
#pragma once

#include "core/rows/arrow/abi.h"
#include "core/rows/inputs.h"

enum { TD_ARROW_IGNORE_EXTRA = 1 }; /* passes over the fields that no input reads, whatever the pipeline says */

/* The inputs may point into the batch's buffers, which are neither written to nor released. A refusal of a value sets
 * err->record to its row in this batch. */
td_status td_read_arrow(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                        unsigned flags);
