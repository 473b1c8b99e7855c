#include "core/base/sizes.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"
#include "core/tensor/nan.h"

enum { X };
enum { PERIODS, FILL_VALUE };
enum { SHORT_FILL = 16 }; /* elements that a plain loop writes sooner than a kernel starts */

static const void *fill_value(const td_call *call) {
    if (call->args[FILL_VALUE].given) return call->args[FILL_VALUE].tensor.data;
    td_dtype dtype = call->out->dtype;
    return td_dtype_in(dtype, TD_ANY_FLOAT) ? td_nan_element(dtype) : td_zero_element(dtype);
}

TD_INLINE void fill_short(char *dst, const char *value, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) td_copy_item(dst + i * size, value, size);
}

/* All the items move at once. Those that land in another row are just where that row is then filled. */
static td_status sequence_shift_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_sequences(call, X, &x));
    TD_TRY(td_call_alloc_like(call, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    int64_t periods = call->args[PERIODS].integer;
    bool back = periods < 0;
    size_t items = (size_t)x.shape[0], distance = td_min_size(back ? 0 - (size_t)periods : (size_t)periods, items);
    size_t size = td_dtype_size(x.dtype), width = td_extent(&x, 1, x.rank), item_bytes = width * size;
    char *out = call->out->data;
    TD_TRY(td_move_bytes(out + (back ? 0 : distance * item_bytes),
                         (const char *)x.data + (back ? distance * item_bytes : 0), (items - distance) * item_bytes,
                         call->arena, call->err));

    const void *fill = fill_value(call);
    for (int64_t row = 0; row < x.batch; row++) {
        size_t gap = td_min_size(distance, (size_t)td_sequence_length(&x, row)), count = gap * width;
        char *dst = out + (back ? (size_t)x.offsets[row + 1] - gap : (size_t)x.offsets[row]) * item_bytes;
        if (count > SHORT_FILL) {
            TD_TRY(td_move_fill(dst, fill, size, count, call->arena, call->err));
        } else {
            TD_WITH_SIZE(size, fill_short, dst, fill, count)
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + count * size));
    }
    return TD_OK;
}

const td_op td_op_sequence_shift = {
    .name = "SequenceShift",
    .summary = "Moves the items of each sequence along it.",
    .details = "Items that pass the end of their row are dropped. Subtract the result from `x` for the steps between "
               "neighbours.",
    .reference = "pandas' `shift` on each row, but integers and bools keep their dtype.",
    .example = "{\"args\":{\"periods\":1},\"inputs\":{\"x\":[[7,8,9],[],[5]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){{"periods", "How far; negative moves towards the start.", TD_ARG_INTEGER, .fallback = 1},
                              {"fill_value",
                               "For the places left open; if absent, NaN for floats, and else 0, false or \"\".",
                               TD_ARG_ELEMENT, TD_ARG_OPTIONAL},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, with the lengths and dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = td_infer_picked_items,
    .run = sequence_shift_run,
};
