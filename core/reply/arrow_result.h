/* A result as a batch of the Arrow C Data Interface. */
#pragma once

#include "core/reply/result.h"
#include "core/rows/arrow/node.h"

typedef struct {
    td_arena *arena; /* the job's, for the buffers that must be converted */
    td_error *err;
    /* Makes each buffer outlive the arena. With NULL, the batch points into the result and the arena. */
    td_arrow_keeper *keep;
    int64_t first_record; /* the number that errors give the first row */
} td_arrow_writer;

/* Fills `batch` with a struct array that has a column for each output. [B] is a plain column, each further axis a
 * fixed-size list, and a ragged axis a list; bfloat16 becomes float32. TD_LAYOUT_RECORDS gives a row for each record.
 * Otherwise the outputs need not agree in their rows, so they make one row, in which each one's first axis is a list.
 * If the result lists rejections, a bad record keeps its row, with null outputs, and a last column "error" has its
 * message.
 *
 * Any child may be moved out, and released on any thread. After a failure both structs are marked as released. */
td_status td_write_arrow(td_arrow_writer writer, const td_result *result, td_layout layout, td_arrow_node batch);

typedef struct {
    const uint8_t *bits; /* 1 for each row that is not null; unread if none is */
    int64_t null_count;
} td_arrow_validity;

/* Fills a zeroed node as one output's is, with a row for each of the tensor's. Release it even after a failure. */
td_status td_write_arrow_column(td_arrow_writer writer, const td_value *values, td_arrow_validity valid,
                                td_arrow_node node);
