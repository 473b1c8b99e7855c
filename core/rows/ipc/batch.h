/* Gives fields their arrays, from a RecordBatch table and the bytes that follow it. */
#pragma once

#include "core/rows/ipc/field.h"
#include "core/rows/ipc/flat.h"

/* Adds to *total the bytes that the batch's buffers declare, inflating none. */
td_status td_ipc_measure_batch(td_ipc_reader *reader, td_flat_table batch, td_string body, uint64_t *total);

/* Each of `columns` is verified, and has `rows` cells. The arrays point into `body`, or into the arena. */
td_status td_ipc_read_batch(td_ipc_reader *reader, td_flat_table batch, td_string body, td_ipc_field *columns,
                            size_t count, int64_t *rows);
