#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged_builder.h"

enum { X };
enum { SIZE, STEP };
enum { WINDOW_NS = 3, SMALL_WINDOW = 256 }; /* bytes; a tile of such windows needs no poll inside it */
enum { HALF = 16 };

static td_status sequence_windows_infer(td_call *call) {
    *call->out = td_flat_sequences_type(call->in[X], call->in[X]->dtype);
    call->out->rank = 2;
    call->out->shape[1] = call->args[SIZE].integer;
    return td_infer_flat_sequences(call, X);
}

/* For windows of one to two halves, which may overlap. Of td_copy_item's loop, the compiler makes a call for each. */
TD_INLINE void copy_in_halves(char *restrict dst, const char *restrict src, size_t count, size_t stride, size_t bytes) {
    for (size_t i = 0; i < count; i++, dst += bytes) {
        memcpy(dst, src + i * stride, HALF);
        memcpy(dst + bytes - HALF, src + i * stride + bytes - HALF, HALF);
    }
}

static td_status copy_windows(td_call *call, const td_tensor *x) {
    const td_tensor *out = call->out;
    size_t size = td_dtype_size(x->dtype), bytes = td_row_bytes(out), step = (size_t)call->args[STEP].integer;
    char *dst = out->data;
    for (int64_t row = 0; row < x->batch; row++) {
        const char *items = (const char *)x->data + (size_t)x->offsets[row] * size;
        size_t count = (size_t)td_sequence_length(out, row);
        TD_FOR_TILES(tile, count, call) {
            if (bytes >= HALF && bytes <= (size_t)2 * HALF) {
                copy_in_halves(dst, items + tile.first * step * size, tile.end - tile.first, step * size, bytes);
                dst += (tile.end - tile.first) * bytes;
                continue;
            }
            for (size_t i = tile.first; i < tile.end; i++, dst += bytes) {
                if (bytes <= SMALL_WINDOW)
                    td_copy_item(dst, items + i * step * size, bytes);
                else
                    TD_TRY(td_move_bytes(dst, items + i * step * size, bytes, call->arena, call->err));
            }
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + count * bytes));
    }
    return TD_OK;
}

static td_status sequence_windows_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    int64_t size = call->args[SIZE].integer, step = call->args[STEP].integer;
    td_ragged_builder rows;
    TD_TRY(td_ragged_start_like(&rows, &(td_tensor){.dtype = x.dtype, .rank = 2, .shape = {0, size}, .batch = x.batch},
                                call->arena, call->err));
    TD_FOR_TILES(tile, (size_t)x.batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            int64_t spare = td_sequence_length(&x, (int64_t)row) - size;
            td_ragged_declare_row(&rows, spare < 0 ? 0 : (uint64_t)(spare / step + 1));
        }
    }
    TD_TRY(td_ragged_allocate(&rows, call->out));
    TD_TRY(td_call_charge(call, (uint64_t)call->out->shape[0], WINDOW_NS));
    return copy_windows(call, &x);
}

const td_op td_op_sequence_windows = {
    .name = "SequenceWindows",
    .summary = "Lists the whole windows of each sequence.",
    .details = "A row that is shorter than `size` has none. For a window's sum, mean or extreme, SequenceRolling "
               "copies nothing.",
    .reference = "NumPy's `sliding_window_view(row, size)[::step]` for each row.",
    .example = "{\"args\":{\"size\":2},\"inputs\":{\"x\":[[7,8,9],[],[5]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences of single values.", TD_ANY, TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"size", "The items in a window.", TD_ARG_INTEGER, TD_ARG_REQUIRED, .min = 1,
                                   .max = INT64_MAX},
                                  {"step", "From the start of one window to that of the next.", TD_ARG_INTEGER,
                                   .fallback = 1, .min = 1, .max = INT64_MAX},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged `[B,-1,size]`, in the dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_windows_infer,
    .run = sequence_windows_run,
};
