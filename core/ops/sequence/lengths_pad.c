#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { X, LENGTHS };
enum { TARGET_LENGTH, PADDING_VALUE };

/* Caffe2's -1, or the dtype's zero where it has no -1. */
static const void *default_padding(td_dtype dtype) {
    static const int64_t all_ones = -1; /* at any width */
    static const uint16_t half = 0xBC00, bfloat = 0xBF80;
    static const float single = -1;
    static const double wide = -1;
    switch (dtype) {
    case TD_FLOAT16: return &half;
    case TD_BFLOAT16: return &bfloat;
    case TD_FLOAT32: return &single;
    case TD_FLOAT64: return &wide;
    default: return td_dtype_in(dtype, TD_SIGNED) ? &all_ones : td_zero_element(dtype);
    }
}

static int64_t padded_rows(int64_t batch, int64_t target) {
    return td_size_is_fixed(batch) && batch <= INT64_MAX / target ? batch * target : TD_UNKNOWN_SIZE;
}

static td_status lengths_pad_infer(td_call *call) {
    if (call->in[LENGTHS] && call->in[X]->ragged)
        return td_fail_input(call, LENGTHS, TD_ERR_ARG, "x is already ragged, so its lengths are given twice");
    td_tensor *out = call->out;
    if (!call->in[LENGTHS]) *out = td_sequences_type(call->in[X]);
    int64_t batch = call->in[LENGTHS] ? td_type_of(call->in[LENGTHS]).shape[0] : out->batch;
    out->shape[0] = padded_rows(batch, call->args[TARGET_LENGTH].integer);
    out->ragged = false;
    return TD_OK;
}

static td_status lengths_pad_run(td_call *call) {
    td_tensor x = *call->in[X], *out = call->out;
    if (call->in[LENGTHS])
        TD_TRY(td_split_by_lengths(&x, "x", call->in[LENGTHS], call->input_places[LENGTHS], call->arena, call->err));
    else
        TD_TRY(td_call_sequences(call, X, &x));

    int64_t target = call->args[TARGET_LENGTH].integer;
    TD_FOR_TILES(tile, (size_t)x.batch, call) {
        for (int64_t i = (int64_t)tile.first; i < (int64_t)tile.end; i++)
            if (td_sequence_length(&x, i) > target)
                return td_fail_row(call, call->in[LENGTHS] ? LENGTHS : X, i, TD_ERR_SHAPE,
                                   "x has length %" PRId64 ", more than target_length %" PRId64,
                                   td_sequence_length(&x, i), target);
    }

    out->rank = x.rank;
    memcpy(out->shape, x.shape, sizeof x.shape);
    if (__builtin_mul_overflow(x.batch, target, &out->shape[0])) out->shape[0] = INT64_MAX; /* refused below */
    TD_TRY(td_call_alloc(call, out));

    const td_arg *value = &call->args[PADDING_VALUE];
    td_sequences sequences = td_sequences_of(&x);
    td_padding padding = {.length = (size_t)target,
                          .value = value->given ? value->tensor.data : default_padding(x.dtype),
                          .width = td_dtype_size(x.dtype)};
    return td_move_padded(out->data, x.data, &sequences, &padding, call->arena, call->err);
}

/* Each record's lengths must add up to its own rows of x. */
static td_status check_lengths_stay_in_records(td_track *track) {
    const td_tensor *lengths = track->call->in[LENGTHS];
    td_shares rows = track->in[X].shares, sequences = track->in[LENGTHS].shares;
    if (rows.rounds != 1 || sequences.rounds != 1)
        return td_track_refuse_across(track, X, "keep each record's rows together");
    int64_t end = 0;
    for (int64_t record = 0, i = 0; record < track->records; record++) {
        for (; i < td_share_start(sequences, record + 1); i++) end += td_index_at(lengths, (size_t)i);
        if (end == td_share_start(rows, record + 1)) continue;
        td_track_refuse(track, LENGTHS,
                        "a record's lengths do not add up to its own rows of x, so a sequence would take a "
                        "neighbour's; give x as sequences");
        return td_error_in_row(track->call->err, td_share_start(sequences, record));
    }
    return TD_OK;
}

static td_status track_lengths(td_track *track) {
    TD_TRY(td_track_need_records(track, X));
    TD_TRY(td_track_carry(track, LENGTHS, 0));
    if (track->in[X].at != 0) return td_track_refuse_across(track, X, "put the records on axis 0");
    track->needs_run = td_is_type(track->call->in[LENGTHS]);
    return track->needs_run ? TD_OK : check_lengths_stay_in_records(track);
}

static td_status lengths_pad_check_rows(td_track *track) {
    int64_t uneven;
    TD_TRY(track->call->in[LENGTHS] ? track_lengths(track) : td_track_rows(track));
    return td_scale_shares(track, &track->out.shares, track->call->args[TARGET_LENGTH].integer, 1, &uneven);
}

const td_op td_op_lengths_pad = {
    .name = "LengthsPad",
    .summary = "Pads every sequence to one length, and concatenates them.",
    .details = "Give `x` as sequences, or as rows with `lengths`. Padding follows each sequence. A sequence longer "
               "than `target_length` is an error, and so is a padding value that the dtype cannot hold.",
    .reference = "`numpy.full` with the sequences written into it. It follows Caffe2 `LengthsPad`, which the tests do "
                 "not run, except that Caffe2 rounds `padding_value` to float32.",
    .example = "{\"args\":{\"target_length\":3},\"inputs\":{\"x\":[[1,2],[3],[]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences, or their concatenated rows.", TD_ANY, TD_IN_RAGGED},
                                      {"lengths", "How many rows of `x` each sequence has.", TD_INTEGERS,
                                       TD_IN_OPTIONAL | TD_IN_LIST},
                                      {0}},
    .args = (const td_arg_spec[]){{"target_length", "The length of each sequence afterwards.", TD_ARG_INTEGER,
                                   TD_ARG_REQUIRED, .min = 1, .max = INT64_MAX},
                                  {"padding_value", "If absent -1; or 0, false and \"\" for unsigned, bool and string.",
                                   TD_ARG_ELEMENT, TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Dense `[B * target_length, ...]`."}, {0}},
    .rows = {TD_ROWS_CHECKED, lengths_pad_check_rows},
    .infer = lengths_pad_infer,
    .run = lengths_pad_run,
};
