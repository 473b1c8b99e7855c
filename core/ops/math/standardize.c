#include "core/base/half.h"
#include "core/op/convert.h"

#include <inttypes.h>
#include <math.h>

enum { X, MEAN, SCALE, VARIANCE };
enum { SHORTEST_RUN = 64 }; /* the statistics are repeated to this length, so that narrow rows fill vector registers */

static const double least_scale = 1e-7; /* Keras's epsilon */

/* LOAD widens an element, and STORE rounds a result back to one. */
#define DEFINE_LOOPS(name, T, LOAD, STORE)                                                                             \
    typedef T name##_element;                                                                                          \
    static void name##_scales(void *variances, size_t count) {                                                         \
        name##_element *scales = variances;                                                                            \
        for (size_t i = 0; i < count; i++) {                                                                           \
            double root = sqrt((double)LOAD(scales[i]));                                                               \
            scales[i] = STORE(root < least_scale ? least_scale : root);                                                \
        }                                                                                                              \
    }                                                                                                                  \
    static void name##_apply(void *restrict result, const void *values, const void *means, const void *scales,         \
                             size_t count) {                                                                           \
        const name##_element *x = values, *mean = means, *scale = scales;                                              \
        name##_element *out = result;                                                                                  \
        for (size_t i = 0; i < count; i++) out[i] = STORE(LOAD(STORE(LOAD(x[i]) - LOAD(mean[i]))) / LOAD(scale[i]));   \
    }

DEFINE_LOOPS(float16, uint16_t, td_half_to_float, td_half_from_double)
DEFINE_LOOPS(float32, float, +, (float))
DEFINE_LOOPS(float64, double, +, +)

static const struct {
    void (*scales)(void *variances, size_t count);
    void (*apply)(void *result, const void *values, const void *means, const void *scales, size_t count);
} loops[TD_DTYPE_COUNT] = {
    [TD_FLOAT16] = {float16_scales, float16_apply},
    [TD_FLOAT32] = {float32_scales, float32_apply},
    [TD_FLOAT64] = {float64_scales, float64_apply},
};

static size_t spread_input(const td_call *call) {
    return call->in[SCALE] ? SCALE : VARIANCE;
}

static td_status check_rank(td_call *call, size_t input) {
    if (call->in[input]->rank <= 1) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, "%s must be a number or a flat list, but has rank %d",
                         td_op_input_name(call->op, input).text, call->in[input]->rank);
}

static td_status standardize_infer(td_call *call) {
    if (!call->in[SCALE] == !call->in[VARIANCE])
        return td_fail(call->err, TD_ERR_ARG, call->place, "Standardize needs exactly one of scale and variance");
    TD_TRY(check_rank(call, MEAN));
    return check_rank(call, spread_input(call));
}

/* The rows of a ragged tensor are not columns, even where they are its last axis. */
static int64_t column_count(const td_tensor *x) {
    return x->rank > x->ragged ? x->shape[x->rank - 1] : 1;
}

static td_status check_size(td_call *call, size_t input) {
    TD_TRY(check_rank(call, input));
    const td_tensor *x = call->in[X];
    size_t size = td_tensor_count(call->in[input]);
    if (size == 1 || size == (size_t)column_count(x)) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s has %zu values, but x has shape %s and takes one, or one for each column",
                         td_op_input_name(call->op, input).text, size, td_shape_text(x).text);
}

/* A statistic in x's dtype, repeated to `length` elements. */
static td_status repeat(td_call *call, size_t input, size_t length, td_tensor *repeated) {
    td_tensor once;
    TD_TRY(td_call_convert(call, input, call->out->dtype, &once));
    *repeated = (td_tensor){.dtype = once.dtype, .rank = 1, .shape = {(int64_t)length}};
    TD_TRY(td_call_alloc(call, repeated));
    for (size_t at = 0, size = td_tensor_bytes(&once), end = td_tensor_bytes(repeated); at < end; at += size)
        memcpy((char *)repeated->data + at, once.data, size);
    return TD_OK;
}

static td_status standardize_run(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(check_size(call, MEAN));
    TD_TRY(check_size(call, spread_input(call)));
    TD_TRY(td_call_alloc_like(call, x));
    size_t count = td_tensor_count(x), width = td_dtype_size(x->dtype);
    if (count == 0) return TD_OK;

    size_t run = (size_t)column_count(x);
    while (run < SHORTEST_RUN && run < count) run *= 2;
    td_tensor mean, scale;
    TD_TRY(repeat(call, MEAN, run, &mean));
    TD_TRY(repeat(call, spread_input(call), run, &scale));
    if (call->in[VARIANCE]) loops[x->dtype].scales(scale.data, run);
    for (size_t i = 0; i < count; i += run)
        loops[x->dtype].apply((char *)call->out->data + i * width, (const char *)x->data + i * width, mean.data,
                              scale.data, count - i < run ? count - i : run);
    return TD_OK;
}

const td_op td_op_standardize = {
    .name = "Standardize",
    .summary = "Subtracts a mean and divides by a scale, column by column.",
    .details = "The statistics are rounded to the dtype of `x`, and the result is `(x - mean) / scale` along the last "
               "axis. Each statistic is one number, or one for each column. Give either `scale` or `variance`. NaN "
               "passes through. A ragged input keeps its lengths.",
    .reference =
        "Keras `Normalization` with `variance`, and scikit-learn `StandardScaler` with `scale`. Older "
        "scikit-learn keeps float64 statistics for float32 input: write that as Sub and Div in float64, with a "
        "Cast after each. ONNX `Scaler` multiplies, which changes last bits.",
    .example = "{\"inputs\":{\"x\":[[1.0,10.0],[3.0,40.0]],\"mean\":[2.0,20.0],\"scale\":[1.0,10.0]}}",
    .inputs = (const td_input_spec[]){{"x", "The numbers.", TD_FLOATS, TD_IN_RAGGED | TD_IN_PARTNER},
                                      {"mean", "What to subtract.", TD_NUMBERS, TD_IN_PARTNER},
                                      {"scale", "What to divide by.", TD_NUMBERS, TD_IN_OPTIONAL | TD_IN_PARTNER},
                                      {"variance", "Stands for a scale of `max(sqrt(variance), 1e-7)`.", TD_NUMBERS,
                                       TD_IN_OPTIONAL | TD_IN_PARTNER},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .infer = standardize_infer,
    .run = standardize_run,
};
