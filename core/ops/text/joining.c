#include "core/ops/text/joining.h"

#include "core/op/sizes.h"
#include "core/ops/sequence/sequences.h"

static td_status check_flat(td_call *call, int rank) {
    if (rank <= 1) return TD_OK;
    return td_fail_input(call, 0, TD_ERR_SHAPE, "x must have a flat list of strings for each row, but has rank %d",
                         rank + 1);
}

td_status td_joining_infer(td_call *call, int64_t *batch) {
    int rank;
    TD_TRY(td_infer_sequences(call, 0, &rank));
    *batch = td_sequences_type(call->in[0]).batch;
    return check_flat(call, rank);
}

td_status td_joining_rows(td_call *call, td_tensor *rows) {
    TD_TRY(td_call_sequences(call, 0, rows));
    return check_flat(call, rows->rank);
}

td_status td_join_rows(td_call *call, const td_tensor *rows, td_string separator, td_string *joined) {
    size_t batch = (size_t)rows->batch, separators = td_tensor_count(rows);
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            if (td_sequence_length(rows, (int64_t)row) > 0) separators--;
    }
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    TD_TRY(td_text_reserve(&text, td_size_add(td_text_bytes(rows), td_size_mul(separators, separator.size))));
    const td_string *items = rows->data;
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            int64_t first = rows->offsets[row], end = rows->offsets[row + 1];
            for (int64_t i = first; i < end; i++) {
                if (i > first) TD_TRY(td_put_text(call, &text, separator));
                TD_TRY(td_put_text(call, &text, items[i]));
            }
            joined[row] = td_text_finish(&text);
        }
    }
    return TD_OK;
}
