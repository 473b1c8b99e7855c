/* Puts one output together from those of consecutive blocks of rows.
 *
 * It works between the steps of a run, whose runner drops the arena's shared block. So it takes only whole blocks. */
#pragma once

#include "core/memory/buffer.h"
#include "core/tensor/tensor.h"

/* It starts with only `records` set. */
typedef struct {
    int64_t records;
    int64_t done;   /* of those */
    td_tensor form; /* the first piece, for its type; its rank is 0 until then */
    td_buffer data;
    int64_t *offsets;
    int64_t rows; /* on the first axis of the data */
} td_stitched;

/* Whether a piece has a row for each of `count` records, and is otherwise of the earlier pieces' shape. */
bool td_stitch_fits(const td_stitched *whole, const td_tensor *piece, int64_t count);
/* Copies the piece, but not its text, as the records from `first` on. Those that were passed over get blank rows. */
td_status td_stitch(td_stitched *whole, const td_tensor *piece, int64_t first, td_arena *arena, td_error *err);
/* After one piece at least. */
td_status td_stitch_finish(td_stitched *whole, td_tensor *tensor, td_arena *arena, td_error *err);
