#define TD_WITH_AVX512
#include "core/op/convert.h"
#include "core/op/elementwise.h"
#include "core/op/review.h"

#include <math.h>

enum { X, MEAN, SCALE, VARIANCE };
enum { STATISTIC_RANKS = TD_RANK(0) | TD_RANK(1) };

/* A NaN stays one. */
static inline double scale_of(double variance) {
    const double least = 1e-7; /* Keras's epsilon */
    double root = sqrt(variance);
    return root < least ? least : root;
}

/* The difference is rounded to the dtype before it is divided, as it is between a Sub and a Div. */
#define DEFINE_STANDARDIZE(name, ...)                                                                                  \
    TD_DEFINE_LOOP(standardize_##name, TD_FORM_TERNARY(name), TD_GIVES(td_load_##name(td_store_##name(a - b)) / c))

TD_FOR_FLOATS(DEFINE_STANDARDIZE, )
TD_DEFINE_LOOPS(scale, UNARY, FLOATS, TD_GIVES(scale_of(a)))

static size_t spread_input(const td_call *call) {
    return call->in[SCALE] ? SCALE : VARIANCE;
}

static td_status standardize_infer(td_call *call) {
    bool has_scale = call->in[SCALE], has_variance = call->in[VARIANCE];
    if (has_scale == has_variance)
        return td_fail(call->err, TD_ERR_ARG, call->place, "Standardize needs exactly one of scale and variance");
    return TD_OK;
}

/* The rows of a ragged tensor are not columns, even where they are its last axis. */
static int64_t column_count(const td_tensor *x) {
    int least_rank = x->ragged ? 2 : 1;
    return x->rank >= least_rank ? x->shape[x->rank - 1] : 1;
}

static td_status check_size(td_call *call, size_t input) {
    const td_tensor *x = call->in[X];
    size_t size = td_tensor_count(call->in[input]);
    if (size == 1 || size == (size_t)column_count(x)) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s has %zu values, but x has shape %s and takes one, or one for each column",
                         td_op_input_name(call->op, input).text, size, td_shape_text(x).text);
}

/* A statistic in x's dtype, as a scalar or a row that broadcasts to x. */
static td_status read_statistic(td_call *call, size_t input, td_tensor *statistic) {
    TD_TRY(td_call_convert(call, input, call->out->dtype, statistic));
    if (td_tensor_count(statistic) == 1) statistic->rank = 0;
    return TD_OK;
}

static td_status read_scale(td_call *call, td_tensor *scale) {
    static td_loop_table loops = TD_LOOP_TABLE(scale, FLOATS);
    if (call->in[SCALE]) return read_statistic(call, SCALE, scale);
    td_tensor variance;
    TD_TRY(read_statistic(call, VARIANCE, &variance));
    *scale = variance;
    TD_TRY(td_call_alloc(call, scale));
    td_map map = {td_loop_for(loops, scale->dtype)};
    return td_broadcast_fill(call, map, scale, (const td_tensor *[TD_MAX_OPERANDS]){&variance});
}

static td_status standardize_run(td_call *call) {
    static td_loop_table loops = TD_LOOP_TABLE(standardize, FLOATS);
    const td_tensor *x = call->in[X];
    TD_TRY(check_size(call, MEAN));
    TD_TRY(check_size(call, spread_input(call)));
    TD_TRY(td_call_alloc_like(call, x));
    if (td_tensor_count(x) == 0) return TD_OK;

    td_tensor mean, scale;
    TD_TRY(read_statistic(call, MEAN, &mean));
    TD_TRY(read_scale(call, &scale));
    td_map map = {td_loop_for(loops, x->dtype)};
    return td_broadcast_fill(call, map, call->out, (const td_tensor *[]){x, &mean, &scale});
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
                                      {"mean", "What to subtract.", TD_NUMBERS, TD_IN_PARTNER, STATISTIC_RANKS},
                                      {"scale", "What to divide by.", TD_NUMBERS, TD_IN_OPTIONAL | TD_IN_PARTNER,
                                       STATISTIC_RANKS},
                                      {"variance", "Stands for a scale of `max(sqrt(variance), 1e-7)`.", TD_NUMBERS,
                                       TD_IN_OPTIONAL | TD_IN_PARTNER, STATISTIC_RANKS},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = standardize_infer,
    .review = td_review_statistics,
    .run = standardize_run,
};
