#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"

enum { X };
enum { MAX_LENGTH, PADDING, TRUNCATING, PADDING_VALUE };
enum { OUTPUT, MASK, LENGTHS };
enum { PRE, POST };

static const char *const ends[] = {"pre", "post", NULL};

static td_status sequence_pad_infer(td_call *call) {
    int rank;
    TD_TRY(td_infer_sequences(call, X, &rank));
    TD_TRY(td_call_check_rank(call, rank + 1));
    td_tensor *out = &call->out[OUTPUT];
    *out = td_sequences_type(call->in[X]);
    out->ragged = false;
    out->shape[0] = out->batch;
    int64_t length = call->args[MAX_LENGTH].given ? call->args[MAX_LENGTH].integer : TD_UNKNOWN_SIZE;
    if (rank != TD_UNKNOWN_RANK) td_insert_axis(out, 1, length);
    call->out[MASK] = (td_tensor){.dtype = TD_BOOL, .rank = 2, .shape = {out->batch, length}};
    call->out[LENGTHS] = (td_tensor){.dtype = TD_INT64, .rank = 1, .shape = {out->batch}};
    return TD_OK;
}

static int64_t kept_length(const td_tensor *x, int64_t row, int64_t length) {
    return td_sequence_length(x, row) < length ? td_sequence_length(x, row) : length;
}

static const void *padding_value(const td_call *call) {
    const td_arg *value = &call->args[PADDING_VALUE];
    return value->given ? value->tensor.data : td_zero_element(call->out->dtype);
}

static td_status write_mask(td_call *call, const td_tensor *x, int64_t length) {
    td_tensor *mask = &call->out[MASK];
    *mask = (td_tensor){.dtype = TD_BOOL, .rank = 2, .shape = {x->batch, length}};
    TD_TRY(td_call_alloc(call, mask));
    char *flags = mask->data;
    TD_TRY(td_move_fill(flags, &(char){0}, 1, td_tensor_bytes(mask), call->arena, call->err));
    bool pad_front = call->args[PADDING].integer == PRE;
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (int64_t row = (int64_t)tile.first; row < (int64_t)tile.end; row++, flags += length) {
            int64_t kept = kept_length(x, row, length);
            int64_t first_kept = pad_front ? length - kept : 0;
            if (kept < TD_TILE)
                memset(flags + first_kept, 1, (size_t)kept);
            else
                TD_TRY(td_move_fill(flags + first_kept, &(char){1}, 1, (size_t)kept, call->arena, call->err));
        }
    }
    return TD_OK;
}

static td_status write_lengths(td_call *call, const td_tensor *x, int64_t length) {
    td_tensor *lengths = &call->out[LENGTHS];
    *lengths = (td_tensor){.dtype = TD_INT64, .rank = 1, .shape = {x->batch}};
    TD_TRY(td_call_alloc(call, lengths));
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            ((int64_t *)lengths->data)[row] = kept_length(x, (int64_t)row, length);
    }
    return TD_OK;
}

static td_status sequence_pad_run(td_call *call) {
    td_tensor x, *out = call->out;
    TD_TRY(td_call_sequences(call, X, &x));
    TD_TRY(td_call_check_rank(call, x.rank + 1));
    size_t longest = 0;
    if (!call->args[MAX_LENGTH].given) TD_TRY(td_find_longest(call, &x, &longest));
    int64_t length = call->args[MAX_LENGTH].given ? call->args[MAX_LENGTH].integer : (int64_t)longest;
    *out = (td_tensor){.dtype = x.dtype, .rank = x.rank + 1, .shape = {x.batch, length}};
    for (int axis = 1; axis < x.rank; axis++) out->shape[axis + 1] = x.shape[axis];
    TD_TRY(td_call_alloc(call, out));

    td_sequences sequences = td_sequences_of(&x);
    td_padding padding = {.length = (size_t)length,
                          .value = padding_value(call),
                          .width = td_dtype_size(x.dtype),
                          .pad_front = call->args[PADDING].integer == PRE,
                          .keep_last = call->args[TRUNCATING].integer == PRE};
    TD_TRY(td_move_padded(out->data, x.data, &sequences, &padding, call->arena, call->err));
    if (call->output_count > MASK) TD_TRY(write_mask(call, &x, length));
    if (call->output_count > LENGTHS) TD_TRY(write_lengths(call, &x, length));
    return TD_OK;
}

static td_status sequence_pad_check_rows(td_track *track) {
    if (track->call->args[MAX_LENGTH].given) return td_track_rows(track);
    return td_fail_arg(track->call, MAX_LENGTH, TD_ERR_ARG,
                       "it looks across the records for the longest; give max_length, or remove \"row_wise\"");
}

const td_op td_op_sequence_pad = {
    .name = "SequencePad",
    .summary = "Pads and truncates sequences into a dense batch, with its mask and lengths.",
    .details = "The mask comes from the lengths, so an item that equals `padding_value` still counts. Without "
               "`max_length`, a batch of empty rows gives `[B,0]`.",
    .reference =
        "`keras.utils.pad_sequences`, except that the dtype is kept; Keras casts to int32 unless told otherwise.",
    .example = "{\"args\":{\"max_length\":3},\"inputs\":{\"x\":[[1,2,3,4],[5],[]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"max_length", "The length T afterwards; if absent, that of the longest row.", TD_ARG_INTEGER,
             TD_ARG_OPTIONAL, .min = 1, .max = INT64_MAX},
            {"padding", "Whether padding goes before the items or after them.", TD_ARG_CHOICE, .choices = ends},
            {"truncating", "Which end a long row loses; `pre` keeps the last items.", TD_ARG_CHOICE, .choices = ends},
            {"padding_value", "If absent 0, false or \"\".", TD_ARG_ELEMENT, TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "`[B,T,...]` in the dtype of `x`."},
                                        {"mask", "bool `[B,T]`, false at padding."},
                                        {"lengths", "int64 `[B]`, after truncation."},
                                        {0}},
    .rows = {TD_ROWS_CHECKED, sequence_pad_check_rows},
    .infer = sequence_pad_infer,
    .run = sequence_pad_run,
};
