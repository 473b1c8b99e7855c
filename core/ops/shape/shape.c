#include "core/op/op.h"
#include "core/op/track.h"

enum { START, END };

static int64_t clamp_axis(int64_t axis, int rank) {
    if (axis < 0) return axis < -rank ? 0 : axis + rank;
    return axis > rank ? rank : axis;
}

static int64_t count_axes(const td_call *call) {
    int rank = call->in[0]->rank;
    int64_t start = clamp_axis(call->args[START].integer, rank);
    int64_t end = call->args[END].given ? clamp_axis(call->args[END].integer, rank) : rank;
    return end > start ? end - start : 0;
}

/* The vector's length is given too, so that Expand knows its rank at load. */
static td_status shape_infer(td_call *call) {
    int64_t length = call->in[0]->rank == TD_UNKNOWN_RANK ? TD_UNKNOWN_SIZE : count_axes(call);
    *call->out = (td_tensor){.dtype = TD_INT64, .rank = 1, .shape = {length}, .gives_rank = true};
    return TD_OK;
}

static td_status shape_run(td_call *call) {
    const td_tensor *x = call->in[0];
    td_tensor *out = call->out;
    TD_TRY(shape_infer(call));
    TD_TRY(td_call_alloc(call, out));
    memcpy(out->data, x->shape + clamp_axis(call->args[START].integer, x->rank), td_tensor_bytes(out));
    return TD_OK;
}

static td_status shape_check_rows(td_track *track) {
    const td_arg *args = track->call->args;
    const td_tensor *x = track->call->in[0];
    if (track->in[0].kind == TD_BATCH_SIZE) return TD_OK;
    bool needs_rank = args[START].integer < 0 || (args[END].given && args[END].integer < 0);
    if (x->rank == TD_UNKNOWN_RANK && needs_rank) return td_track_defer(track);
    int rank = x->rank == TD_UNKNOWN_RANK ? TD_MAX_RANK : x->rank, at = track->in[0].at;
    int64_t start = clamp_axis(args[START].integer, rank);
    if (at < start || (args[END].given && at >= clamp_axis(args[END].integer, rank))) return TD_OK;
    /* No rule trusts the shares of a size before it has the size itself, so at load the sequences' may stand in. */
    track->out = track->in[0];
    track->needs_run = td_is_type(x);
    if (!track->needs_run) TD_TRY(td_track_items(track, 0, &track->out));
    track->out.kind = TD_BATCH_SIZE;
    track->out.at = at - (int)start;
    return TD_OK;
}

const td_op td_op_shape = {
    .name = "Shape",
    .summary = "Gives the extents of a tensor.",
    .details =
        "`start` and `end` count from the end if negative, and clamp to the rank. A ragged input gives the shape "
        "of its concatenated rows.",
    .reference = "ONNX `Shape`; `x.shape[start:end]` in NumPy.",
    .example = "{\"inputs\":{\"x\":[[1,2,3],[4,5,6]]}}",
    .inputs = (const td_input_spec[]){{"x", "Any tensor.", TD_ANY, TD_IN_RAGGED | TD_IN_TABLE}, {0}},
    .args =
        (const td_arg_spec[]){{"start", "The first axis to give.", TD_ARG_INTEGER},
                              {"end", "The axis to stop before; if absent, the rank.", TD_ARG_INTEGER, TD_ARG_OPTIONAL},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "An int64 vector."}, {0}},
    .rows = {TD_ROWS_CHECKED, shape_check_rows},
    .infer = shape_infer,
    .run = shape_run,
};
