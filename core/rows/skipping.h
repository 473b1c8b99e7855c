/* What becomes of a bad record: it is the job's error or, if the job skips those, one of its rejections. `row` counts
 * the records of this job, from 0. */
#pragma once

#include "core/rows/inputs.h"
#include "core/tensor/flagged_rows.h"

/* Makes the refusal in inputs->err that of a row, with its record's number and line. Any other status passes. */
td_status td_blame_row(td_inputs *inputs, int64_t row, td_status status);
/* The same; but if the job skips bad records, it lists this one and gives TD_OK. */
td_status td_reject_row(td_inputs *inputs, int64_t row, td_status status);

/* A line ends with LF, CR, CR LF or CR CR LF. */
int64_t td_count_line_ends(const char *begin, const char *end);
/* The line, from 1, of a place in inputs->text. Its time is linear in the distance from the last place asked for. */
int64_t td_line_at(td_inputs *inputs, const char *at);
/* Finds the lines of all `count` records at once, for a caller that will blame them in no order. */
td_status td_count_record_lines(td_inputs *inputs, int64_t count, td_arena *arena);

/* Takes the rejected records out of each declared input's tensor, and out of inputs->record_count. `rows` gets the row
 * that each remaining record had, or NULL if all remain. */
td_status td_drop_rejected(td_inputs *inputs, td_tensor *tensors, int64_t **rows);
/* Call it once, when the steps have rejected theirs too. `count` is that of all the body's records. */
td_status td_uncount_rejected_defaults(td_inputs *inputs, int64_t count);
