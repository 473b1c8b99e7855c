#include "core/op/axis_list.h"
#include "core/op/sizes.h"
#include "core/op/track.h"

enum { X, SHAPE };
enum { ALLOWZERO };

enum { NO_AXIS = -1 };

static bool copies_extent(const td_call *call, int64_t entry) {
    return entry == 0 && !call->args[ALLOWZERO].integer;
}

/* *free_axis is where the -1 is, or NO_AXIS. */
static td_status read_shape(td_call *call, td_axis_list *shape, int *free_axis) {
    TD_TRY(td_call_axis_list(call, SHAPE, shape));
    int rank = call->in[X]->rank;
    *free_axis = NO_AXIS;
    for (int i = 0; i < shape->count; i++) {
        int64_t entry = shape->at[i];
        if (entry < -1) return td_fail_element(call, SHAPE, (size_t)i, "is negative, and not -1");
        if (entry == -1 && *free_axis != NO_AXIS)
            return td_fail_element(call, SHAPE, (size_t)i, "comes twice, but only one extent can be inferred");
        if (entry == -1) *free_axis = i;
        if (copies_extent(call, entry) && rank != TD_UNKNOWN_RANK && i >= rank)
            return td_fail_input(call, SHAPE, TD_ERR_SHAPE, "the 0 in shape copies axis %d, but x has rank %d", i,
                                 rank);
    }
    return TD_OK;
}

/* What the -1 stands for. An axis that is copied is on both sides of the division, so its size need not be known. */
static int64_t free_size(const td_call *call, const td_axis_list *shape) {
    const td_tensor *x = call->in[X];
    if (x->rank == TD_UNKNOWN_RANK) return TD_UNKNOWN_SIZE;
    uint64_t elements = 1, given = 1;
    for (int i = 0; i < x->rank; i++) {
        if (i < shape->count && copies_extent(call, shape->at[i])) continue;
        if (!td_size_is_fixed(x->shape[i])) return TD_UNKNOWN_SIZE;
        elements = td_size_mul(elements, (uint64_t)x->shape[i]);
    }
    for (int i = 0; i < shape->count; i++)
        if (shape->at[i] > 0) given = td_size_mul(given, (uint64_t)shape->at[i]);
    if (elements > INT64_MAX) return TD_UNKNOWN_SIZE;
    return (int64_t)(elements / given);
}

/* The rank comes from the values of `shape`, not from td_call_shape_rank: a rank known at load makes a later
 * HashedCross ragged, and stored pipelines rely on it being dense. */
static td_status reshape_infer(td_call *call) {
    td_axis_list shape;
    int free_axis;
    TD_TRY(read_shape(call, &shape, &free_axis));
    td_tensor x = td_type_of(call->in[X]), *out = call->out;
    *out = td_type(x.dtype, shape.count, false);
    for (int i = 0; i < shape.count; i++) out->shape[i] = copies_extent(call, shape.at[i]) ? x.shape[i] : shape.at[i];
    if (free_axis != NO_AXIS) out->shape[free_axis] = free_size(call, &shape);
    return TD_OK;
}

static td_status reshape_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    td_axis_list shape;
    int free_axis;
    TD_TRY(read_shape(call, &shape, &free_axis));
    *out = (td_tensor){.dtype = x->dtype, .rank = shape.count, .data = x->data};
    uint64_t count = td_tensor_count(x);
    uint64_t known = 1; /* the product of the extents, the free one aside */
    for (int i = 0; i < shape.count; i++) {
        out->shape[i] = copies_extent(call, shape.at[i]) ? x->shape[i] : shape.at[i];
        if (i != free_axis) known = td_size_mul(known, (uint64_t)out->shape[i]);
    }
    bool has_free_axis = free_axis != NO_AXIS;
    if (has_free_axis && known == 0)
        return td_fail_input(call, SHAPE, TD_ERR_SHAPE, "the -1 in shape %s cannot be inferred beside an extent of 0",
                             td_shape_text(out).text);
    bool fits = has_free_axis ? count % known == 0 : count == known;
    if (!fits)
        return td_fail_input(call, SHAPE, TD_ERR_SHAPE, "x has shape %s, whose %zu elements do not make shape %s",
                             td_shape_text(x).text, td_tensor_count(x), td_shape_text(out).text);
    if (has_free_axis) out->shape[free_axis] = (int64_t)(count / known);
    return td_tensor_check_size(out, call->arena, call->err);
}

/* The product of shape[first..last), or TD_UNKNOWN_SIZE. */
static int64_t known_extent(const td_tensor *x, int first, int last) {
    int64_t product = 1;
    for (int axis = first; axis < last; axis++)
        if (!td_size_is_fixed(x->shape[axis]) || __builtin_mul_overflow(product, x->shape[axis], &product))
            return TD_UNKNOWN_SIZE;
    return product;
}

static td_status refuse_regrouping(td_track *track) {
    return td_track_refuse(track, SHAPE,
                           "the shape would give a record elements of its neighbours; start it with 0, which keeps the "
                           "records, and SequencePad ragged rows first");
}

/* Elements keep their order. So the axes before that of the records must still make whole rounds of them, and the axes
 * after it must divide each record's elements. */
static td_status track_regrouping(td_track *track, td_spread from, int axis) {
    const td_tensor *x = track->call->in[X], *out = track->call->out;
    int64_t before = known_extent(x, 0, from.at), after = known_extent(x, from.at + 1, x->rank);
    int64_t new_before = known_extent(out, 0, axis), new_after = known_extent(out, axis + 1, out->rank);
    bool is_known = x->rank != TD_UNKNOWN_RANK && before >= 0 && after >= 0 && new_before >= 0 && new_after >= 0;
    int64_t rounds, uneven;
    if (!is_known || __builtin_mul_overflow(before, from.shares.rounds, &rounds)) return td_track_defer(track);
    track->out = (td_spread){TD_BY_RECORD, axis, from.shares};
    if (new_before == 0 || new_after == 0) { /* no elements, so only the size that the axis was given counts */
        if (td_is_type(out)) return td_track_defer(track);
        if (track->in[SHAPE].kind == TD_BATCH_SIZE) track->out.shares = track->in[SHAPE].shares;
        return td_is_size_of(track, out->shape[axis], track->out.shares) ? TD_OK : refuse_regrouping(track);
    }
    if (rounds % new_before != 0) return refuse_regrouping(track);
    track->out.shares.rounds = rounds / new_before;
    TD_TRY(td_scale_shares(track, &track->out.shares, after, new_after, &uneven));
    return uneven < 0 ? TD_OK : refuse_regrouping(track);
}

static bool copies_axes_through(const td_call *call, const td_axis_list *shape, int last) {
    for (int i = 0; i <= last; i++)
        if (i >= shape->count || !copies_extent(call, shape->at[i])) return false;
    return true;
}

/* The records go to the one axis whose size follows the batch: a copy of theirs, a size from Shape, or else the -1. */
static td_status track_records(td_track *track, td_spread from, const td_axis_list *shape, int free_axis) {
    td_spread size = track->in[SHAPE];
    bool is_copied = from.at < shape->count && copies_extent(track->call, shape->at[from.at]);
    if (size.kind == TD_SAME_FOR_ALL && !is_copied)
        return free_axis == NO_AXIS ? refuse_regrouping(track) : track_regrouping(track, from, free_axis);
    if (size.kind == TD_SAME_FOR_ALL) size = from;
    if (is_copied && size.at != from.at) return refuse_regrouping(track);
    TD_TRY(track_regrouping(track, from, size.at));
    if (free_axis == NO_AXIS || track->out.kind == TD_UNDECIDED) return TD_OK;
    /* The -1 is a width, which is the same alone only if each record has the entries that the size counts for it. */
    return td_same_shares(track, track->out.shares, size.shares) ? TD_OK : refuse_regrouping(track);
}

static td_status reshape_check_rows(td_track *track) {
    td_call *call = track->call;
    if (track->in[X].kind != TD_BY_RECORD) return td_track_first(track);
    if (track->in[SHAPE].kind == TD_BY_RECORD) return td_track_need_same(track, SHAPE);
    if (td_is_type(call->in[SHAPE]) || (call->in[X]->ragged && td_is_type(call->in[X]))) return td_track_defer(track);
    td_axis_list shape;
    int free_axis;
    TD_TRY(read_shape(call, &shape, &free_axis));
    TD_TRY(td_track_items(track, X, &track->out));
    if (track->in[SHAPE].kind == TD_SAME_FOR_ALL && copies_axes_through(call, &shape, track->out.at)) return TD_OK;
    return track_records(track, track->out, &shape, free_axis);
}

const td_op td_op_reshape = {
    .name = "Reshape",
    .summary = "Gives the same elements another shape.",
    .details = "In `shape`, 0 copies the extent that `x` has on that axis, and one -1 takes what is left; -1 beside an "
               "extent of 0 is an error. A ragged input is its concatenated rows, and its lengths are dropped.",
    .reference = "ONNX `Reshape`; with `allowzero`, `numpy.reshape`.",
    .example = "{\"inputs\":{\"x\":[1,2,3,4,5,6],\"shape\":[-1,2]}}",
    .inputs = (const td_input_spec[]){{"x", "The elements.", TD_ANY, TD_IN_RAGGED | TD_IN_TABLE},
                                      {"shape", "The new extents.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                      {0}},
    .args = (const td_arg_spec[]){{"allowzero", "Read 0 in `shape` as an extent of 0.", TD_ARG_FLAG}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Dense, in the new shape."}, {0}},
    .rows = {TD_ROWS_CHECKED, reshape_check_rows},
    .infer = reshape_infer,
    .run = reshape_run,
};
