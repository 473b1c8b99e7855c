/* What StringJoin and NGrams share: their one input has a flat list of strings for each row, which they join. */
#pragma once

#include "core/ops/text/characters.h"

/* Refuses any other input, and gives the size of the batch, as a type has it. */
td_status td_joining_infer(td_call *call, int64_t *batch);
/* The input as ragged rows. */
td_status td_joining_rows(td_call *call, td_tensor *rows);
/* Writes each row's items to its string in `joined`, with the separator between them. */
td_status td_join_rows(td_call *call, const td_tensor *rows, td_string separator, td_string *joined);
