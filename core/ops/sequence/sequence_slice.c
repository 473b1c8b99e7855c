#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged_builder.h"

#include <inttypes.h>

enum { X, START, END };
enum { STEP };
enum { SHORT_SLICE_BYTES = 16 }; /* on average, under which items are quicker taken one by one than copied */

static td_status sequence_slice_infer(td_call *call) {
    if (call->args[STEP].integer == 0) return td_fail_arg(call, STEP, TD_ERR_ARG, "step cannot be 0");
    return td_infer_picked_items(call);
}

typedef struct {
    bool given;
    int64_t value;
    const td_tensor *list; /* if set, each row has a value of its own */
} bound;

typedef struct {
    bound start, end;
    int64_t step;
} slice;

static td_status read_bound(td_call *call, size_t input, const td_tensor *x, bound *result) {
    const td_tensor *given = call->in[input];
    *result = (bound){.given = given != NULL};
    if (!given) return TD_OK;
    if (given->rank == 0)
        result->value = td_index_at(given, 0);
    else
        result->list = given;
    if (given->rank == 0 || given->shape[0] == x->batch) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s has %" PRId64 " items but x has %" PRId64
                         " rows; give one for each row, or a single value",
                         td_op_input_name(call->op, input).text, given->shape[0], x->batch);
}

/* Going backwards, a slice can start at the last item and end before the first, so its bounds are one lower. */
TD_INLINE int64_t bound_in(bound b, size_t row, int64_t length, bool backwards, int64_t absent) {
    if (!b.given) return absent;
    int64_t value = b.list ? td_index_at(b.list, row) : b.value, position = value < 0 ? value + length : value;
    int64_t least = backwards ? -1 : 0, most = least + length;
    position = position < least ? least : position;
    return position > most ? most : position;
}

TD_INLINE int64_t first_position(slice s, size_t row, int64_t length) {
    bool backwards = s.step < 0;
    return bound_in(s.start, row, length, backwards, backwards ? length - 1 : 0);
}

TD_INLINE uint64_t sliced_length(slice s, size_t row, int64_t length) {
    int64_t step = s.step;
    bool backwards = step < 0;
    int64_t start = first_position(s, row, length),
            end = bound_in(s.end, row, length, backwards, backwards ? -1 : length);
    int64_t distance = backwards ? start - end : end - start;
    uint64_t pace = backwards ? 0 - (uint64_t)step : (uint64_t)step; /* unsigned, since the step may be INT64_MIN */
    if (pace == 1) return distance > 0 ? (uint64_t)distance : 0;
    return distance > 0 ? (uint64_t)(distance - 1) / pace + 1 : 0;
}

static td_status find_positions(td_call *call, const td_tensor *x, slice s, int64_t *positions) {
    for (int64_t row = 0; row < x->batch; row++) {
        int64_t first = x->offsets[row] + first_position(s, (size_t)row, td_sequence_length(x, row));
        size_t count = (size_t)td_sequence_length(call->out, row);
        TD_FOR_TILES(tile, count, call) {
            for (size_t i = tile.first; i < tile.end; i++) *positions++ = first + (int64_t)i * s.step;
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + count));
    }
    return TD_OK;
}

/* For a step of 1, where each row's slice is in one piece. */
static td_status copy_ranges(td_call *call, const td_tensor *x, slice s) {
    const td_tensor *out = call->out;
    size_t size = td_row_bytes(x);
    for (int64_t row = 0; row < x->batch; row++) {
        int64_t first = x->offsets[row] + first_position(s, (size_t)row, td_sequence_length(x, row));
        TD_TRY(td_move_bytes((char *)out->data + (size_t)out->offsets[row] * size,
                             (const char *)x->data + (size_t)first * size, (size_t)td_sequence_length(out, row) * size,
                             call->arena, call->err));
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS));
    }
    return TD_OK;
}

static td_status sequence_slice_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_sequences(call, X, &x));
    slice s = {.step = call->args[STEP].integer};
    TD_TRY(read_bound(call, START, &x, &s.start));
    TD_TRY(read_bound(call, END, &x, &s.end));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    td_ragged_builder rows;
    TD_TRY(td_ragged_start_like(&rows, &x, call->arena, call->err));
    TD_FOR_TILES(tile, (size_t)x.batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            td_ragged_declare_row(&rows, sliced_length(s, row, td_sequence_length(&x, (int64_t)row)));
    }
    TD_TRY(td_ragged_allocate(&rows, call->out));
    if (s.step == 1 && td_tensor_bytes(call->out) / SHORT_SLICE_BYTES >= (uint64_t)x.batch)
        return copy_ranges(call, &x, s);

    int64_t *positions = td_arena_alloc(call->arena, (size_t)call->out->shape[0], sizeof *positions, call->err);
    if (!positions) return td_failure(call->err);
    TD_TRY(find_positions(call, &x, s, positions));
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
