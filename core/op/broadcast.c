#include "core/op/broadcast.h"

#include "core/tensor/move.h"
#include "core/tensor/ragged.h"

/* The first ragged input, whose lengths the result takes; input_count if there is none. */
static size_t first_ragged(const td_call *call) {
    size_t i = 0;
    while (i < call->input_count && !(call->in[i] && call->in[i]->ragged)) i++;
    return i;
}

static td_status check_rank_beside(td_call *call, size_t input, size_t leader) {
    const td_tensor *x = call->in[input];
    int rank = call->in[leader]->rank;
    if (rank == TD_UNKNOWN_RANK || x->rank == TD_UNKNOWN_RANK) return TD_OK;
    /* Users see one more axis in a ragged tensor than its concatenated rows have. */
    int seen = x->ragged ? x->rank + 1 : x->rank, leader_seen = rank + 1;
    if (seen == leader_seen || (!x->ragged && seen < leader_seen)) return TD_OK;
    return td_fail_input(
        call, input, TD_ERR_SHAPE, "%s has rank %d and ragged %s has rank %d, so their sequences do not line up",
        td_op_input_name(call->op, input).text, seen, td_op_input_name(call->op, leader).text, leader_seen);
}

static int larger_rank(int a, int b) {
    if (a == TD_UNKNOWN_RANK || b == TD_UNKNOWN_RANK) return TD_UNKNOWN_RANK;
    return a > b ? a : b;
}

/* The extent of `x` on an axis of a result of `rank`, with which it shares its last axis. */
static int64_t aligned_extent(const td_tensor *x, int axis, int rank) {
    axis -= rank - x->rank;
    return axis < 0 ? 1 : x->shape[axis];
}

static int64_t joined_size(int64_t a, int64_t b) {
    if (a == b || b == 1) return a;
    if (a == 1) return b;
    if (td_size_is_fixed(a)) return a; /* the other must be that, or 1 */
    return td_size_is_fixed(b) ? b : TD_UNKNOWN_SIZE;
}

void td_broadcast_sizes(td_tensor *type, const td_tensor *operand) {
    /* A ragged result keeps its number of rows. */
    for (int axis = type->ragged; axis < type->rank; axis++) {
        int64_t size = operand->rank == TD_UNKNOWN_RANK ? TD_UNKNOWN_SIZE : aligned_extent(operand, axis, type->rank);
        type->shape[axis] = joined_size(type->shape[axis], size);
    }
}

static void infer_sizes(td_call *call, size_t leader) {
    td_tensor *out = call->out;
    td_forget_sizes(out);
    for (int axis = out->ragged; axis < out->rank; axis++) out->shape[axis] = 1;
    for (size_t i = 0; i < call->input_count; i++)
        if (call->in[i]) td_broadcast_sizes(out, call->in[i]);
    if (out->ragged) out->batch = call->in[leader]->batch;
}

static td_status infer_rank(td_call *call, size_t leader) {
    td_tensor *out = call->out;
    out->ragged = leader < call->input_count;
    out->rank = out->ragged ? call->in[leader]->rank : 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        if (!x) continue;
        if (out->ragged) {
            TD_TRY(check_rank_beside(call, i, leader));
            if (x->ragged && out->rank == TD_UNKNOWN_RANK) out->rank = x->rank;
        } else {
            out->rank = larger_rank(out->rank, x->rank);
        }
    }
    return TD_OK;
}

td_status td_broadcast_infer(td_call *call) {
    size_t leader = first_ragged(call);
    TD_TRY(infer_rank(call, leader));
    infer_sizes(call, leader);
    return TD_OK;
}

bool td_broadcast_join(td_tensor *result, const td_tensor *operand) {
    td_tensor before = *result;
    if (operand->rank > result->rank) result->rank = operand->rank;
    for (int axis = 0; axis < result->rank; axis++) {
        int64_t a = aligned_extent(&before, axis, result->rank), b = aligned_extent(operand, axis, result->rank);
        if (a != b && a != 1 && b != 1) return false;
        result->shape[axis] = a == 1 ? b : a;
    }
    return true;
}

static bool has_lengths_of(const td_tensor *x, const td_tensor *sequences) {
    if (x->ragged) return td_same_lengths(x, sequences);
    if (x->rank == 1 && sequences->rank == 1) return x->shape[0] == 0 && sequences->batch == 0; /* an empty list */
    if (x->rank != sequences->rank + 1 || x->shape[0] != sequences->batch) return false;
    for (int64_t i = 0; i < sequences->batch; i++)
        if (td_sequence_length(sequences, i) != x->shape[1]) return false;
    return true;
}

static bool spans_trailing_axes_only(const td_tensor *x, const td_tensor *sequences) {
    int rank = sequences->rank + 1;
    return !x->ragged && aligned_extent(x, 0, rank) == 1 && aligned_extent(x, 1, rank) == 1;
}

/* `x` as it meets the concatenated rows of a ragged `result`: a dense [B,L,...] is [B*L,...]. */
static td_tensor as_rows(const td_tensor *x, const td_tensor *result) {
    td_tensor rows = *x;
    if (!result->ragged || x->rank <= result->rank) return rows;
    rows.rank--;
    memcpy(rows.shape, x->shape + 1, (size_t)rows.rank * sizeof *rows.shape);
    rows.shape[0] *= x->shape[0];
    return rows;
}

static td_status check_beside(td_call *call, size_t input, size_t leader) {
    const td_tensor *x = call->in[input], *sequences = call->in[leader];
    TD_TRY(check_rank_beside(call, input, leader));
    if (spans_trailing_axes_only(x, sequences) || has_lengths_of(x, sequences)) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s has shape %s, but beside ragged %s of shape %s it must have the same lengths, or "
                         "broadcast over the trailing dimensions; SequenceExpandAs repeats a value for each sequence",
                         td_op_input_name(call->op, input).text, td_shape_text(x).text,
                         td_op_input_name(call->op, leader).text, td_shape_text(sequences).text);
}

td_status td_broadcast_shape(td_call *call) {
    td_tensor *out = call->out;
    size_t leader = first_ragged(call);
    if (leader == call->input_count) leader = 0;
    td_dtype dtype = out->dtype;
    *out = *call->in[leader];
    out->dtype = dtype;
    /* `out` has the shape that the leader and the inputs before i broadcast to. A scalar fits any. */
    for (size_t i = 0; i < call->input_count; i++) {
        if (i == leader || !call->in[i] || call->in[i]->rank == 0) continue;
        if (out->ragged) TD_TRY(check_beside(call, i, leader));
        td_tensor before = *out, rows = as_rows(call->in[i], out);
        if (!td_broadcast_join(out, &rows))
            return td_fail_input(call, i, TD_ERR_SHAPE, "%s has shape %s, which does not broadcast with %s",
                                 td_op_input_name(call->op, i).text, td_shape_text(call->in[i]).text,
                                 td_shape_text(&before).text);
    }
    return td_tensor_check_size(out, call->arena, call->err);
}

td_strided td_broadcast_view(const td_tensor *result, const td_tensor *operand) {
    td_tensor rows = as_rows(operand, result);
    td_strided view = {.rank = result->rank};
    int64_t stride = (int64_t)td_dtype_size(operand->dtype); /* the bytes in the operand's axes after `axis` */
    for (int axis = view.rank - 1; axis >= 0; axis--) {
        int64_t extent = aligned_extent(&rows, axis, view.rank);
        view.shape[axis] = result->shape[axis];
        view.strides[axis] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return view;
}

td_status td_broadcast_copy(td_call *call, const td_tensor *operand) {
    td_strided view = td_broadcast_view(call->out, operand);
    return td_move_strided(call->out->data, operand->data, td_dtype_size(operand->dtype), &view, call->arena,
                           call->err);
}

static td_status scale_size(td_track *track, const td_tensor *factors) {
    int64_t factor = td_index_at(factors, td_tensor_count(factors) > 1 ? (size_t)track->out.at : 0), uneven;
    return factor > 0 ? td_scale_shares(track, &track->out.shares, factor, 1, &uneven) : TD_OK;
}

/* Arithmetic on a shape leaves the size of the batch in its entry, unless that spreads to others. */
static td_status track_sizes(td_track *track) {
    const td_call *call = track->call;
    for (size_t i = 0; i < call->input_count; i++) {
        const td_spread *spread = &track->in[i];
        if (!call->in[i] || spread->kind != TD_BATCH_SIZE) continue;
        if (td_is_type(call->in[i])) return td_track_defer(track);
        if (track->out.kind == TD_SAME_FOR_ALL) track->out = *spread;
        if (spread->at != track->out.at || td_tensor_count(call->in[i]) != td_tensor_count(call->out))
            return td_track_need_same(track, i);
    }
    for (size_t i = 0; i < call->input_count && call->op->rows.multiplies; i++)
        if (call->in[i] && track->in[i].kind == TD_SAME_FOR_ALL && td_dtype_in(call->in[i]->dtype, TD_INTEGERS))
            return scale_size(track, call->in[i]);
    return TD_OK;
}

/* With a rank unknown, the input with the highest gives axis 0. That has the records, unless a constant may be it. */
static td_status track_unknown_ranks(td_track *track) {
    const td_call *call = track->call;
    size_t with_axes = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        if (!x || x->rank == 0) continue;
        bool may_lead = track->in[i].kind == TD_BY_RECORD ? track->in[i].at == 0 : x->rank == 1 && !x->ragged;
        if (!may_lead) return td_track_defer(track);
        if (track->in[i].kind == TD_BY_RECORD) track->out = track->in[i];
        with_axes++;
    }
    track->needs_run = with_axes > 1;
    return TD_OK;
}

static td_status track_records(td_track *track, size_t input) {
    const td_tensor *out = track->call->out;
    int axis = track->in[input].at + td_nested_rank(out) - td_nested_rank(track->call->in[input]);
    if (axis >= 0 && (axis == 0 || !out->ragged)) return td_track_carry(track, input, axis);
    return td_track_refuse(track, input,
                           "it would broadcast the records of %s along an axis that does not count records; repeat "
                           "each record's value with SequenceExpandAs",
                           td_op_input_name(track->call->op, input).text);
}

static td_status track_constant(td_track *track, size_t input) {
    const td_tensor *x = track->call->in[input];
    if (x->ragged) return td_track_need_records(track, input);
    return td_track_need_one(track, input, aligned_extent(x, track->out.at, td_nested_rank(track->call->out)));
}

td_status td_track_broadcast(td_track *track) {
    const td_call *call = track->call;
    bool has_records = false, knows_ranks = call->out->rank != TD_UNKNOWN_RANK;
    for (size_t i = 0; i < call->input_count; i++) {
        has_records |= track->in[i].kind == TD_BY_RECORD;
        knows_ranks &= !call->in[i] || call->in[i]->rank != TD_UNKNOWN_RANK;
    }
    if (!has_records) return track_sizes(track);
    for (size_t i = 0; i < call->input_count; i++)
        if (track->in[i].kind == TD_BATCH_SIZE) return td_track_need_same(track, i);
    if (!knows_ranks) return track_unknown_ranks(track);
    for (size_t i = 0; i < call->input_count; i++)
        if (call->in[i] && track->in[i].kind == TD_BY_RECORD) TD_TRY(track_records(track, i));
    for (size_t i = 0; i < call->input_count; i++)
        if (call->in[i] && track->in[i].kind == TD_SAME_FOR_ALL) TD_TRY(track_constant(track, i));
    return TD_OK;
}
