/* Reads one field past its bad values, so that the batch's other fields are still read whole. */
#pragma once

#include "core/rows/arrow/field.h"

/* As td_arrow_read_field, but rejects the records whose values are refused. `is_rejected` has a flag for each record
 * of the field, and is shared by a batch's fields. A refusal is one that only whole records can settle. */
td_status td_arrow_sift_field(const td_arrow_field *field, td_records *into, size_t input, bool *is_rejected);
