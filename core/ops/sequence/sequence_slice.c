#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/ragged_builder.h"

#include <inttypes.h>

enum { X, START, END };
enum { STEP };

static td_status sequence_slice_infer(td_call *call) {
    if (call->args[STEP].integer == 0) return td_fail_arg(call, STEP, TD_ERR_ARG, "step cannot be 0");
    return td_infer_picked_items(call);
}

/* Going backwards, a slice can start at the last item and end before the first, so its bounds are one lower. */
TD_INLINE int64_t bound_in(const td_tensor *bounds, size_t row, int64_t length, bool backwards, int64_t absent) {
    if (!bounds) return absent;
    int64_t bound = td_index_at(bounds, bounds->rank == 0 ? 0 : row), position = bound < 0 ? bound + length : bound;
    int64_t least = backwards ? -1 : 0, most = least + length;
    if (position < least) return least;
    return position > most ? most : position;
}

TD_INLINE int64_t first_position(const td_call *call, size_t row, int64_t length) {
    bool backwards = call->args[STEP].integer < 0;
    return bound_in(call->in[START], row, length, backwards, backwards ? length - 1 : 0);
}

static uint64_t sliced_length(const td_call *call, size_t row, int64_t length) {
    int64_t step = call->args[STEP].integer;
    bool backwards = step < 0;
    int64_t start = first_position(call, row, length),
            end = bound_in(call->in[END], row, length, backwards, backwards ? -1 : length);
    int64_t distance = backwards ? start - end : end - start;
    uint64_t pace = backwards ? 0 - (uint64_t)step : (uint64_t)step; /* unsigned, since the step may be INT64_MIN */
    if (pace == 1) return distance > 0 ? (uint64_t)distance : 0;
    return distance > 0 ? (uint64_t)(distance - 1) / pace + 1 : 0;
}

static td_status find_positions(td_call *call, const td_tensor *x, int64_t *positions) {
    int64_t step = call->args[STEP].integer;
    for (int64_t row = 0; row < x->batch; row++) {
        int64_t first = x->offsets[row] + first_position(call, (size_t)row, td_sequence_length(x, row));
        size_t count = (size_t)td_sequence_length(call->out, row);
        TD_FOR_TILES(tile, count, call) {
            for (size_t i = tile.first; i < tile.end; i++) *positions++ = first + (int64_t)i * step;
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + count));
    }
    return TD_OK;
}

static td_status sequence_slice_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_sequences(call, X, &x));
    for (size_t input = START; input <= END; input++) {
        const td_tensor *bounds = call->in[input];
        if (bounds && bounds->rank == 1 && bounds->shape[0] != x.batch)
            return td_fail_input(call, input, TD_ERR_SHAPE,
                                 "%s has %" PRId64 " items but x has %" PRId64
                                 " rows; give one for each row, or a single value",
                                 td_op_input_name(call->op, input).text, bounds->shape[0], x.batch);
    }
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    td_ragged_builder rows;
    TD_TRY(td_ragged_start_like(&rows, &x, call->arena, call->err));
    TD_FOR_TILES(tile, (size_t)x.batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            td_ragged_declare_row(&rows, sliced_length(call, row, td_sequence_length(&x, (int64_t)row)));
    }
    TD_TRY(td_ragged_allocate(&rows, call->out));

    int64_t *positions = td_arena_alloc(call->arena, (size_t)call->out->shape[0], sizeof *positions, call->err);
    if (!positions) return td_failure(call->err);
    TD_TRY(find_positions(call, &x, positions));
    return td_take_items(call, &x, positions);
}

/* A single bound serves all the records; a list of them must come from the records. */
static td_status sequence_slice_check_rows(td_track *track) {
    TD_TRY(td_track_row_input(track, X));
    for (size_t input = START; input <= END; input++) {
        const td_tensor *bounds = track->call->in[input];
        if (!bounds) continue;
        if (track->in[input].kind != TD_SAME_FOR_ALL || bounds->rank == 1)
            TD_TRY(td_track_row_input(track, input));
        else if (bounds->rank == TD_UNKNOWN_RANK)
            track->needs_run = true;
    }
    return TD_OK;
}

const td_op td_op_sequence_slice = {
    .name = "SequenceSlice",
    .summary = "Takes a range of each sequence.",
    .details = "Negative bounds count from the end of each row, and bounds beyond it are clamped: a `start` of -20 "
               "keeps the last 20 items, or all of a shorter row. Each bound is a single value, or a list with one for "
               "each row.",
    .reference = "Python's `row[start:end:step]`.",
    .example = "{\"args\":{\"start\":-2},\"inputs\":{\"x\":[[7,8,9],[],[5]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED | TD_IN_TABLE},
                                      {"start", "The first position; if absent, the end that `step` leads from.",
                                       TD_INTEGERS, TD_IN_OPTIONAL, TD_RANK(0) | TD_RANK(1)},
                                      {"end", "The position to stop before; if absent, none.", TD_INTEGERS,
                                       TD_IN_OPTIONAL, TD_RANK(0) | TD_RANK(1)},
                                      {0}},
    .args =
        (const td_arg_spec[]){{"step", "Not 0. A negative one goes backwards.", TD_ARG_INTEGER, .fallback = 1}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, in the dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, sequence_slice_check_rows},
    .infer = sequence_slice_infer,
    .run = sequence_slice_run,
};
