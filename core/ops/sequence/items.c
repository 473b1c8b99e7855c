#include "core/ops/sequence/items.h"

#include "core/base/sizes.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { TAKE_NS = 2 };
enum { SMALL_ITEM = 256 }; /* bytes; a tile of such items needs no poll inside it */

td_status td_infer_picked_items(td_call *call) {
    *call->out = td_sequences_type(call->in[0]);
    call->out->shape[0] = TD_UNKNOWN_SIZE;
    return td_infer_sequences(call, 0, &call->out->rank);
}

static td_status check_flat(td_call *call, size_t input, int rank) {
    if (rank <= 1) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s must be sequences of single values, as in [[1,2],[3]], but its items have rank %d",
                         td_op_input_name(call->op, input).text, rank - 1);
}

td_status td_infer_flat_sequences(td_call *call, size_t input) {
    int rank;
    TD_TRY(td_infer_sequences(call, input, &rank));
    return check_flat(call, input, rank);
}

td_tensor td_flat_sequences_type(const td_tensor *x, td_dtype dtype) {
    td_tensor type = td_type(dtype, 1, true);
    type.batch = td_sequences_type(x).batch;
    return type;
}

td_status td_check_mode_takes(td_call *call, const char *mode, td_dtype_set dtypes) {
    td_dtype dtype = call->in[0]->dtype;
    if (td_dtype_in(dtype, dtypes)) return TD_OK;
    return td_fail_input(call, 0, TD_ERR_DTYPE, "x is %s, but mode \"%s\" needs " TD_PLAIN, td_dtype_name(dtype), mode,
                         dtypes == TD_FLOATS ? "floats; declare a float dtype, or Cast it" : "numbers; Cast it");
}

td_status td_track_rows_and_setting(td_track *track) {
    size_t setting = track->call->input_count - 1;
    TD_TRY(td_track_need_same(track, setting));
    for (size_t i = 0; i < setting; i++) TD_TRY(td_track_row_input(track, i));
    return TD_OK;
}

td_status td_call_flat_sequences(td_call *call, size_t input, td_tensor *sequences) {
    TD_TRY(td_call_sequences(call, input, sequences));
    return check_flat(call, input, sequences->rank);
}

td_status td_check_same_batch(td_call *call, size_t input, const td_tensor *other, const td_tensor *x) {
    if (other->batch == x->batch) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, "%s has %" PRId64 " rows but %s has %" PRId64,
                         td_op_input_name(call->op, input).text, other->batch, td_op_input_name(call->op, 0).text,
                         x->batch);
}

td_status td_check_same_lengths(td_call *call, size_t input, const td_tensor *other, const td_tensor *x) {
    TD_TRY(td_check_same_batch(call, input, other, x));
    if (td_same_lengths(other, x)) return TD_OK;
    int64_t row = 0;
    while (td_sequence_length(other, row) == td_sequence_length(x, row)) row++;
    return td_fail_row(call, input, row, TD_ERR_SHAPE, "%s has length %" PRId64 ", but %s has length %" PRId64,
                       td_op_input_name(call->op, input).text, td_sequence_length(other, row),
                       td_op_input_name(call->op, 0).text, td_sequence_length(x, row));
}

td_status td_find_longest(td_call *call, const td_tensor *x, size_t *longest) {
    size_t most = 0;
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            most = td_max_size(most, (size_t)td_sequence_length(x, (int64_t)row));
    }
    *longest = most;
    return TD_OK;
}

TD_INLINE void take_tile(char *dst, const char *src, const int64_t *positions, td_tile tile, size_t size) {
    for (size_t i = tile.first; i < tile.end; i++)
        td_copy_item(dst + i * size, src + (size_t)positions[i] * size, size);
}

td_status td_take_items_into(td_call *call, const td_tensor *taken, const td_tensor *x, const int64_t *positions) {
    size_t count = (size_t)taken->shape[0], size = td_row_bytes(x);
    char *dst = taken->data;
    const char *src = x->data;
    TD_TRY(td_call_charge(call, count, TAKE_NS));
    if (size > SMALL_ITEM) {
        for (size_t i = 0; i < count; i++)
            TD_TRY(td_move_bytes(dst + i * size, src + (size_t)positions[i] * size, size, call->arena, call->err));
        return TD_OK;
    }
    TD_FOR_TILES(tile, count, call) {
        TD_WITH_SIZE(size, take_tile, dst, src, positions, tile)
    }
    return TD_OK;
}
