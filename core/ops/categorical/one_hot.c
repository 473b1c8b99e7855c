#include "core/op/convert.h"
#include "core/op/join.h"
#include "core/op/sizes.h"
#include "core/op/tiles.h"
#include "core/op/track.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged.h"

enum { X, DEPTH, VALUES };
enum { AXIS };
enum { ID_NS = 3 };

/* Sets *axis, counted in the concatenated rows if x is ragged, unless the rank is unknown. */
static td_status resolve_axis(td_call *call, int *axis) {
    const td_tensor *x = call->in[X];
    const td_arg *given = &call->args[AXIS];
    bool may_be_last = given->integer >= -1;
    if (x->rank != TD_UNKNOWN_RANK) {
        int rank = td_nested_rank(x) + 1;
        TD_TRY(td_call_check_rank(call, rank));
        TD_TRY(td_call_axis(call, given->place, given->integer, rank, axis));
        may_be_last = *axis == rank - 1;
        if (x->ragged) (*axis)--;
    }
    if (may_be_last || !x->ragged) return TD_OK;
    return td_fail_input(call, X, TD_ERR_SHAPE, "x is ragged, so the new axis must be the last, -1");
}

/* Floats truncate; integers stay as they are, so that a huge uint64 does not wrap. */
static td_status as_integers(td_call *call, size_t input, td_tensor *integers) {
    td_dtype dtype = call->in[input]->dtype;
    return td_call_convert(call, input, td_dtype_in(dtype, TD_FLOATS) ? TD_INT64 : dtype, integers);
}

static td_status read_depth(td_call *call, int64_t *depth) {
    td_tensor given = *call->in[DEPTH];
    if (given.rank > 1 || td_tensor_count(&given) != 1)
        return td_fail_input(call, DEPTH, TD_ERR_SHAPE, "depth must be a single value, but has shape %s",
                             td_shape_text(&given).text);
    TD_TRY(as_integers(call, DEPTH, &given));
    *depth = td_index_at(&given, 0);
    return *depth >= 1 ? TD_OK : td_fail_element(call, DEPTH, 0, "is less than 1");
}

static td_status check_values(td_call *call) {
    const td_tensor *values = call->in[VALUES];
    if (values->rank == 1 && values->shape[0] == 2) return TD_OK;
    return td_fail_input(call, VALUES, TD_ERR_SHAPE, "values must be a pair, [off, on], but has shape %s",
                         td_shape_text(values).text);
}

static td_status one_hot_infer(td_call *call) {
    int axis = 0;
    int64_t depth = TD_UNKNOWN_SIZE;
    call->out->dtype = call->in[VALUES]->dtype;
    if (!td_is_type(call->in[DEPTH])) TD_TRY(read_depth(call, &depth));
    if (!td_is_type(call->in[VALUES])) TD_TRY(check_values(call));
    TD_TRY(resolve_axis(call, &axis));
    if (call->out->rank != TD_UNKNOWN_RANK) td_insert_axis(call->out, axis, depth);
    return TD_OK;
}

/* Only a flat list of ids, with the new axis last and an `off` of no bits, gives rows of zeros. */
static td_marks one_hot_marks(const td_call *call) {
    const td_tensor *x = call->in[X], *values = call->in[VALUES];
    int64_t axis = call->args[AXIS].integer;
    if (x->ragged || x->rank != 1 || (axis != 1 && axis != -1)) return TD_NOT_MARKS;
    if (td_is_type(values) || values->dtype == TD_STRING) return TD_NOT_MARKS;
    return memcmp(values->data, &(uint64_t){0}, td_dtype_size(values->dtype)) == 0 ? TD_MARKS_VALUES : TD_NOT_MARKS;
}

/* Makes the output, with every entry off. *block_bytes is as `light` needs it. */
static td_status start_unlit(td_call *call, const td_join *join, const td_tensor *x, int axis, int64_t depth,
                             size_t *block_bytes) {
    if (join) return td_call_zeros(call, join, x->shape[0], depth, block_bytes);
    const td_tensor *values = call->in[VALUES];
    td_tensor *out = call->out;
    *out = *x;
    out->dtype = values->dtype;
    out->rank++;
    for (int i = axis; i < x->rank; i++) out->shape[i + 1] = x->shape[i];
    out->shape[axis] = depth;
    TD_TRY(td_call_alloc(call, out));
    size_t width = td_dtype_size(out->dtype);
    *block_bytes = td_extent(out, axis, out->rank) * width;
    return td_move_fill(out->data, values->data, width, td_tensor_count(out), call->arena, call->err);
}

/* Each group of `inner` ids, which is all that lies after the new axis, has a block of the output shaped [depth,
 * inner]. Id i has that `column` of that `block`. */
TD_INLINE void light(char *out, td_tensor ids, td_tile tile, size_t inner, size_t block_bytes, int64_t depth,
                     const char *on, size_t width) {
    size_t column = tile.first % inner;
    char *block = out + tile.first / inner * block_bytes;
    for (size_t i = tile.first; i < tile.end; i++) {
        int64_t id = td_index_at(&ids, i);
        if (id < 0) id += depth;
        if (id >= 0 && id < depth) memcpy(block + ((size_t)id * inner + column) * width, on, width);
        if (++column == inner) {
            column = 0;
            block += block_bytes;
        }
    }
}

static td_status one_hot_run_joined(td_call *call, const td_join *join) {
    const td_tensor *values = call->in[VALUES];
    td_tensor x;
    int axis = 0;
    int64_t depth = 0;
    TD_TRY(resolve_axis(call, &axis));
    TD_TRY(read_depth(call, &depth));
    TD_TRY(check_values(call));
    TD_TRY(td_call_charge(call, td_tensor_count(call->in[X]), ID_NS));
    TD_TRY(as_integers(call, X, &x));

    size_t block_bytes, width = td_dtype_size(values->dtype);
    TD_TRY(start_unlit(call, join, &x, axis, depth, &block_bytes));
    const char *on = (const char *)values->data + width;
    size_t inner = td_extent(&x, axis, x.rank);
    TD_FOR_TILES_OF(tile, &x, call) {
        TD_WITH_SIZE(width, light, call->out->data, x, tile, inner, block_bytes, depth, on)
    }
    return TD_OK;
}

static td_status one_hot_run(td_call *call) {
    return one_hot_run_joined(call, NULL);
}

static td_status one_hot_check_rows(td_track *track) {
    TD_TRY(td_track_first(track));
    TD_TRY(td_track_need_records(track, X));
    return td_track_new_axes(track, &(td_axis_list){1, {track->call->args[AXIS].integer}});
}

const td_op td_op_one_hot = {
    .name = "OneHot",
    .summary = "Turns each id into a vector with one entry on.",
    .details = "A negative id counts from the end, so -1 lights the last entry; an id outside `[-depth, depth)` lights "
               "none. Floats truncate, as in Cast. A ragged input keeps its lengths, and needs the new axis last.",
    .reference = "ONNX `OneHot`. `tf.one_hot` lights nothing for -1: to match it, map -1 to `depth` with Where.",
    .example = "{\"inputs\":{\"x\":[0,2,-1],\"depth\":3,\"values\":[0,1]}}",
    .inputs = (const td_input_spec[]){{"x", "The ids.", TD_NUMBERS, TD_IN_RAGGED},
                                      {"depth", "How many entries there are; at least 1.", TD_NUMBERS},
                                      {"values", "`[off, on]`, in the dtype of the result.", TD_ANY, TD_IN_LIST},
                                      {0}},
    .args =
        (const td_arg_spec[]){
            {"axis", "Where the new axis goes; negative counts from the end.", TD_ARG_INTEGER, .fallback = -1}, {0}},
    .outputs = (const td_output_spec[]){{"output", "One rank higher than `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, one_hot_check_rows},
    .infer = one_hot_infer,
    .marks = one_hot_marks,
    .run = one_hot_run,
    .run_joined = one_hot_run_joined,
};
