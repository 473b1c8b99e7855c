#include "core/base/half.h"
#include "core/ops/sequence/sequences.h"

#include <math.h>

enum { X };
enum { MODE, EMPTY_VALUE };
enum { SUM, MEAN, SQRTN, MAX, MIN };

static const char *const modes[] = {"sum", "mean", "sqrtn", "max", "min", NULL};

/* Reduces `length` items, at least one, of `width` elements each. */
typedef void pool(void *result, const void *items, size_t length, size_t width, int mode);

/* Sets each out[j] to NEXT, an expression of it (a) and an item's element (b), for the items from `first` on. */
#define FOLD(first, NEXT)                                                                                              \
    for (size_t i = first; i < length; i++)                                                                            \
        for (size_t j = 0; j < width; j++) {                                                                           \
            element a = out[j], b = x[i * width + j];                                                                  \
            out[j] = NEXT;                                                                                             \
        }

#define DEFINE_INTEGER_POOL(name, T)                                                                                   \
    static void name(void *restrict result, const void *items, size_t length, size_t width, int mode) {                \
        typedef T element;                                                                                             \
        element *out = memcpy(result, items, width * sizeof *out);                                                     \
        const element *x = items;                                                                                      \
        if (mode == MAX) FOLD(1, b > a ? b : a)                                                                        \
        if (mode == MIN) FOLD(1, b < a ? b : a)                                                                        \
        if (mode == SUM) FOLD(1, (element)((uint64_t)a + (uint64_t)b))                                                 \
    }

/* LOAD widens an element, and STORE rounds a result back to one. Sums start from +0, as segment sums do. */
#define DEFINE_FLOAT_POOL(name, T, Wide, LOAD, STORE)                                                                  \
    static void name(void *restrict result, const void *items, size_t length, size_t width, int mode) {                \
        typedef T element;                                                                                             \
        element *out = result;                                                                                         \
        const element *x = items;                                                                                      \
        if (mode == MAX || mode == MIN) {                                                                              \
            memcpy(out, x, width * sizeof *out);                                                                       \
            if (mode == MAX) FOLD(1, LOAD(b) > LOAD(a) || isnan(LOAD(b)) ? b : a)                                      \
            if (mode == MIN) FOLD(1, LOAD(b) < LOAD(a) || isnan(LOAD(b)) ? b : a)                                      \
            return;                                                                                                    \
        }                                                                                                              \
        memset(out, 0, width * sizeof *out);                                                                           \
        FOLD(0, STORE(LOAD(a) + LOAD(b)))                                                                              \
        if (mode == SUM) return;                                                                                       \
        Wide divisor = mode == MEAN ? (Wide)length : LOAD(STORE(sqrt((double)length)));                                \
        for (size_t j = 0; j < width; j++) out[j] = STORE(LOAD(out[j]) / divisor);                                     \
    }

DEFINE_INTEGER_POOL(pool_int8, int8_t)
DEFINE_INTEGER_POOL(pool_int16, int16_t)
DEFINE_INTEGER_POOL(pool_int32, int32_t)
DEFINE_INTEGER_POOL(pool_int64, int64_t)
DEFINE_INTEGER_POOL(pool_uint8, uint8_t)
DEFINE_INTEGER_POOL(pool_uint16, uint16_t)
DEFINE_INTEGER_POOL(pool_uint32, uint32_t)
DEFINE_INTEGER_POOL(pool_uint64, uint64_t)
DEFINE_FLOAT_POOL(pool_float16, uint16_t, float, td_half_to_float, td_half_from_double)
DEFINE_FLOAT_POOL(pool_float32, float, float, +, (float))
DEFINE_FLOAT_POOL(pool_float64, double, double, +, +)

static pool *const pools[TD_DTYPE_COUNT] = {
    [TD_INT8] = pool_int8,       [TD_INT16] = pool_int16,     [TD_INT32] = pool_int32,     [TD_INT64] = pool_int64,
    [TD_UINT8] = pool_uint8,     [TD_UINT16] = pool_uint16,   [TD_UINT32] = pool_uint32,   [TD_UINT64] = pool_uint64,
    [TD_FLOAT16] = pool_float16, [TD_FLOAT32] = pool_float32, [TD_FLOAT64] = pool_float64,
};

static td_status sequence_pool_infer(td_call *call) {
    int64_t mode = call->args[MODE].integer;
    td_dtype dtype = call->in[X]->dtype;
    if ((mode == MEAN || mode == SQRTN) && !td_dtype_in(dtype, TD_FLOATS))
        return td_fail_input(call, X, TD_ERR_DTYPE,
                             "x is %s, but mode \"%s\" needs floats; declare a float dtype, or Cast it",
                             td_dtype_name(dtype), modes[mode]);
    call->out->ragged = false;
    return td_infer_sequences(call, X, &call->out->rank);
}

static td_status sequence_pool_run(td_call *call) {
    td_tensor x, *out = call->out;
    TD_TRY(td_call_sequences(call, X, &x));
    out->rank = x.rank;
    memcpy(out->shape, x.shape, sizeof x.shape);
    out->shape[0] = x.batch;
    TD_TRY(td_call_alloc(call, out));
    size_t width = td_extent(&x, 1, x.rank), item = td_row_bytes(&x);
    if (width == 0) return TD_OK;

    static const int64_t zero = 0;
    const void *empty = call->args[EMPTY_VALUE].given ? call->args[EMPTY_VALUE].tensor.data : &zero;
    char *result = out->data;
    for (int64_t row = 0; row < x.batch; row++, result += item) {
        size_t length = (size_t)td_sequence_length(&x, row);
        if (length)
            pools[x.dtype](result, (const char *)x.data + (size_t)x.offsets[row] * item, length, width,
                           (int)call->args[MODE].integer);
        else
            td_fill(result, empty, td_dtype_size(x.dtype), width);
    }
    return TD_OK;
}

const td_op td_op_sequence_pool = {
    .name = "SequencePool",
    .summary = "Reduces each sequence to one item.",
    .details = "Sums run left to right in the dtype of `x`, and integers wrap. `mean` and `sqrtn` then divide by the "
               "length or its square root, and need floats. `max` and `min` propagate NaN.",
    .reference = "`tf.math.unsorted_segment_sum`, `_mean` and `_sqrt_n`, and PyTorch `embedding_bag`. For an empty row "
                 "TensorFlow's ragged reductions give NaN (mean) or the dtype's extreme (max, min): set `empty_value`. "
                 "A dense `reduce_sum` adds in another order and Caffe2 `LengthsMean` multiplies by 1/n, which change "
                 "last bits.",
    .example = "{\"args\":{\"mode\":\"mean\"},\"inputs\":{\"x\":[[1.0,2.0],[4.0],[]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_NUMBERS, TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"mode", "How to reduce.", TD_ARG_CHOICE, .choices = modes},
                                  {"empty_value", "What an empty sequence gives; 0 if absent.", TD_ARG_ELEMENT,
                                   TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Dense `[B,...]` in the dtype of `x`."}, {0}},
    .infer = sequence_pool_infer,
    .run = sequence_pool_run,
};
