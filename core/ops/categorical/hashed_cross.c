#include "core/op/tiles.h"
#include "core/op/track.h"
#include "core/ops/categorical/keys.h"
#include "core/ops/categorical/modulus.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged.h"
#include "core/tensor/ragged_builder.h"

#include <inttypes.h>

enum { NUM_BUCKETS, HASH_KEY };
enum { FEW_INPUTS = 4 };
enum { KEY_NS = 8, ROW_NS = 4, COMBINE_NS = 2 }; /* each is paid again for every input */

static const uint64_t multiplier = 0xC6A4A7935BD1E995ULL;

/* What `infer` leaves in `prepared` if it tells later steps that the output is ragged. */
static const char promised_ragged;

static uint64_t fold(uint64_t value) {
    return value ^ (value >> 47);
}

/* TensorFlow's FingerprintCat64, in two halves, so that the half that depends on the feature alone is done once. */
static uint64_t scrambled_feature(const td_tensor *x, size_t i) {
    uint64_t feature = x->dtype == TD_STRING ? td_key_fingerprint(x, i) : (uint64_t)td_integer_at(x, i);
    return multiplier ^ (fold(feature * multiplier) * multiplier);
}

static uint64_t combine(uint64_t hash, uint64_t scrambled) {
    return fold(fold((hash ^ scrambled) * multiplier) * multiplier);
}

static bool has_lists(const td_tensor *x) {
    return x->ragged || x->rank == 2;
}

static int64_t batch_of(const td_tensor *x) {
    return x->ragged ? x->batch : x->shape[0];
}

static size_t row_start(const td_tensor *x, size_t row) {
    if (x->ragged) return (size_t)x->offsets[row];
    return x->rank == 1 ? row : row * (size_t)x->shape[1];
}

static size_t row_length(const td_tensor *x, size_t row) {
    return row_start(x, row + 1) - row_start(x, row);
}

static td_status check_rank(td_call *call, size_t input) {
    const td_tensor *x = call->in[input];
    if (x->rank == TD_UNKNOWN_RANK || x->rank == 1 || (x->rank == 2 && !x->ragged)) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, "x%zu has rank %d, but must have one key or one list of keys a row",
                         input, td_nested_rank(x));
}

static td_status hashed_cross_infer(td_call *call) {
    bool lists = false, ranks_known = true;
    for (size_t i = 0; i < call->input_count; i++) {
        TD_TRY(check_rank(call, i));
        if (has_lists(call->in[i])) lists = true;
        if (call->in[i]->rank == TD_UNKNOWN_RANK) ranks_known = false;
    }
    int64_t batch = batch_of(call->out);
    *call->out = td_type(TD_INT64, lists || ranks_known ? 1 : TD_UNKNOWN_RANK, lists);
    if (lists)
        call->out->batch = batch;
    else
        call->out->shape[0] = batch;
    if (lists) call->prepared = &promised_ragged;
    return TD_OK;
}

/* Any number of inputs may name one tensor, and a single key may be huge. A few inputs are spared the clock. */
static td_status poll_between_inputs(td_call *call, size_t input) {
    return input < FEW_INPUTS ? TD_OK : td_call_poll(call);
}

/* With one key a row in every input, each row has one hash, which takes in the inputs one by one. */
static td_status cross_vectors(td_call *call) {
    TD_TRY(td_call_alloc_like(call, call->in[0]));
    uint64_t *hashes = call->out->data;
    size_t batch = td_tensor_count(call->out);
    TD_TRY(td_move_fill(hashes, &call->args[HASH_KEY].integer, sizeof *hashes, batch, call->arena, call->err));
    for (size_t input = 0; input < call->input_count; input++) {
        const td_tensor x = *call->in[input];
        TD_FOR_TILES_OF(tile, call->in[input], call) {
            for (size_t row = tile.first; row < tile.end; row++)
                hashes[row] = combine(hashes[row], scrambled_feature(&x, row));
        }
        TD_TRY(poll_between_inputs(call, input));
    }
    return TD_OK;
}

/* Allocates a ragged output whose lengths are the products of the inputs' lengths. `sizes` is scratch. */
static td_status allocate_products(td_call *call, size_t batch, uint64_t *sizes) {
    for (size_t row = 0; row < batch; row++) sizes[row] = 1;
    for (size_t input = 0; input < call->input_count; input++) {
        TD_TRY(td_call_progress(call, batch));
        for (size_t row = 0; row < batch; row++) sizes[row] = td_size_mul(sizes[row], row_length(call->in[input], row));
    }
    td_ragged_builder rows;
    TD_TRY(td_ragged_start(&rows, TD_INT64, (int64_t)batch, call->arena, call->err));
    for (size_t row = 0; row < batch; row++)
        if (!td_ragged_declare_row(&rows, sizes[row])) {
            td_error_set(call->err, TD_ERR_TOO_LARGE, call->place, "the cross is past any memory, let alone " TD_PLAIN,
                         call->arena->memory->names.request_memory);
            return td_error_in_row(call->err, (int64_t)row);
        }
    return td_ragged_allocate(&rows, call->out);
}

/* Crosses `size` hashes with one more row, in place: going backwards, no hash is overwritten before it is read. */
static void extend(uint64_t *hashes, size_t size, const uint64_t *features, size_t length) {
    for (size_t i = size; i > 0; i--) {
        uint64_t hash = hashes[i - 1], *crossed = hashes + (i - 1) * length;
        for (size_t j = 0; j < length; j++) crossed[j] = combine(hash, features[j]);
    }
}

/* After each input, a row of the output starts with sizes[row] hashes: one for each combination of the inputs so far.
 * A row that ends up empty has no room for any, so its size is 0 throughout. */
static td_status cross_lists(td_call *call, size_t batch) {
    TD_NEW(uint64_t, sizes, batch, call->arena, call->err);
    TD_TRY(td_call_charge(call, td_size_mul(call->input_count, batch), ROW_NS));
    TD_TRY(allocate_products(call, batch, sizes));
    TD_TRY(td_call_charge(call, td_size_mul(call->input_count, td_tensor_count(call->out)), COMBINE_NS));
    const td_tensor *out = call->out;
    uint64_t *hashes = out->data;
    for (size_t row = 0; row < batch; row++) {
        sizes[row] = row_length(out, row) > 0 ? 1 : 0;
        if (sizes[row] > 0) hashes[out->offsets[row]] = (uint64_t)call->args[HASH_KEY].integer;
    }
    for (size_t input = 0; input < call->input_count; input++) {
        const td_tensor *x = call->in[input];
        TD_NEW(uint64_t, features, td_tensor_count(x), call->arena, call->err);
        TD_FOR_TILES_OF(tile, x, call) {
            for (size_t i = tile.first; i < tile.end; i++) features[i] = scrambled_feature(x, i);
        }
        for (size_t row = 0; row < batch; row++) {
            extend(hashes + out->offsets[row], sizes[row], features + row_start(x, row), row_length(x, row));
            sizes[row] *= row_length(x, row);
            TD_TRY(td_call_progress(call, ROW_NS + sizes[row] * COMBINE_NS));
        }
        TD_TRY(poll_between_inputs(call, input));
    }
    return TD_OK;
}

static void hashes_to_buckets(td_call *call) {
    int64_t *ids = call->out->data, num_buckets = call->args[NUM_BUCKETS].integer;
    td_modulus buckets = td_modulus_of(num_buckets > 0 ? num_buckets : INT64_MAX);
    for (size_t i = 0, count = td_tensor_count(call->out); i < count; i++)
        ids[i] = td_remainder((uint64_t)ids[i], buckets);
}

/* The rows must all have one length. */
static void make_dense(td_tensor *rows) {
    int64_t length = rows->batch > 0 ? rows->shape[0] / rows->batch : 0;
    *rows = (td_tensor){.dtype = rows->dtype, .rank = 2, .shape = {rows->batch, length}, .data = rows->data};
}

static td_status hashed_cross_run(td_call *call) {
    bool lists = false;
    int64_t batch = batch_of(call->in[0]);
    for (size_t i = 0; i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        TD_TRY(check_rank(call, i));
        if (batch_of(x) != batch)
            return td_fail_input(call, i, TD_ERR_SHAPE, "x%zu has %" PRId64 " rows but x0 has %" PRId64, i, batch_of(x),
                                 batch);
        if (has_lists(x)) lists = true;
        TD_TRY(td_call_charge(call, td_tensor_count(x), KEY_NS));
    }
    if (lists)
        TD_TRY(cross_lists(call, (size_t)batch));
    else
        TD_TRY(cross_vectors(call));
    hashes_to_buckets(call);
    /* If later steps were promised a dense tensor, every input is dense, so the rows are even. */
    if (lists && call->prepared != &promised_ragged) make_dense(call->out);
    return TD_OK;
}

const td_op td_op_hashed_cross = {
    .name = "HashedCross",
    .summary = "Hashes every combination of one key from each input, row by row.",
    .details = "Each input is `[B]`, `[B,K]` or ragged, and they may differ in dtype. The last input varies fastest, "
               "and an empty row gives an empty row. Strings enter as their Fingerprint64 and integers unhashed, so "
               "`1` and `\"1\"` cross differently. In a pipeline where no input is known at load to be ragged or "
               "`[B,K]`, a cross of `[B,K]` inputs comes as a dense `[B,N]`.",
    .reference = "`tf.ragged.cross_hashed` and Keras `HashedCrossing`. Also `tf.sparse.cross_hashed`, except that it "
                 "moves sparse inputs first and reads `hash_key` 0 as the default.",
    .example = "{\"args\":{\"num_buckets\":1000},\"inputs\":{\"x0\":[\"a\",\"b\"],\"x1\":[\"b\",\"a\"]}}",
    .inputs =
        (const td_input_spec[]){{"x0", "The keys to cross, in order.", TD_KEYS, TD_IN_VARIADIC | TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"num_buckets", "How many buckets there are; 0 stands for 2^63 - 1.", TD_ARG_INTEGER, .max = INT64_MAX},
            {"hash_key", "The hash that each combination starts from.", TD_ARG_UINT64, .fallback = 0xDECAFCAFFE},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "int64: `[B]` if every input is `[B]`, else ragged."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = hashed_cross_infer,
    .run = hashed_cross_run,
};
