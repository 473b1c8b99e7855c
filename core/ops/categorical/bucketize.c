#include "core/base/half.h"
#include "core/op/convert.h"

#include <math.h>

enum { X, BOUNDARIES };
enum { SIDE };
enum { RIGHT, LEFT };
enum { BLOCK = 256 }; /* values that advance together, so that their loads overlap and no branch depends on one */

typedef void search(int64_t *buckets, const void *values, size_t count, const void *boundaries, size_t size);

/* Counts the boundaries for which `x BELOW boundary` is false, which for NaN is all of them. Up to FEW boundaries,
 * comparing with each in vector registers beats a binary search. */
#define DEFINE_SEARCH(name, T, LOAD, BELOW, FEW)                                                                       \
    static void name(int64_t *restrict buckets, const void *values, size_t count, const void *boundaries,              \
                     size_t size) {                                                                                    \
        const T *x = values, *edges = boundaries;                                                                      \
        if (size <= (FEW)) {                                                                                           \
            int32_t below[BLOCK];                                                                                      \
            memset(below, 0, count * sizeof *below);                                                                   \
            for (size_t j = 0; j < size; j++)                                                                          \
                for (size_t i = 0; i < count; i++) below[i] += LOAD(x[i]) BELOW LOAD(edges[j]);                        \
            for (size_t i = 0; i < count; i++) buckets[i] = (int64_t)size - below[i];                                  \
            return;                                                                                                    \
        }                                                                                                              \
        memset(buckets, 0, count * sizeof *buckets);                                                                   \
        for (int64_t choices = (int64_t)size + 1; choices > 1; choices -= choices / 2) {                               \
            int64_t half = choices / 2;                                                                                \
            const T *middle = edges + half - 1;                                                                        \
            for (size_t i = 0; i < count; i++)                                                                         \
                buckets[i] += half & ((int64_t)(LOAD(x[i]) BELOW LOAD(middle[buckets[i]])) - 1);                       \
        }                                                                                                              \
    }

#define DEFINE_SEARCHES(name, T, LOAD, FEW)                                                                            \
    DEFINE_SEARCH(name##_right, T, LOAD, <, FEW)                                                                       \
    DEFINE_SEARCH(name##_left, T, LOAD, <=, FEW)

DEFINE_SEARCHES(float16, uint16_t, td_half_to_float, 1)
DEFINE_SEARCHES(float32, float, +, 32)
DEFINE_SEARCHES(float64, double, +, 3)
DEFINE_SEARCHES(int64, int64_t, +, 3)
DEFINE_SEARCHES(uint64, uint64_t, +, 3)

static search *const searches[TD_DTYPE_COUNT][2] = {
    [TD_FLOAT16] = {float16_right, float16_left}, [TD_FLOAT32] = {float32_right, float32_left},
    [TD_FLOAT64] = {float64_right, float64_left}, [TD_INT64] = {int64_right, int64_left},
    [TD_UINT64] = {uint64_right, uint64_left},
};

/* Narrow integers are compared as int64, so that no value of x wraps. */
static td_dtype compared_as(td_dtype boundaries) {
    return searches[boundaries][RIGHT] ? boundaries : TD_INT64;
}

static td_status check_rank(td_call *call) {
    int rank = call->in[BOUNDARIES]->rank;
    if (rank == 1 || rank == TD_UNKNOWN_RANK) return TD_OK;
    return td_fail_input(call, BOUNDARIES, TD_ERR_SHAPE, "boundaries must be a flat list, but has rank %d", rank);
}

static td_status check_order(td_call *call) {
    const td_tensor *given = call->in[BOUNDARIES];
    td_tensor wide = *given;
    bool floats = td_dtype_in(given->dtype, TD_FLOATS);
    if (floats) TD_TRY(td_call_convert(call, BOUNDARIES, TD_FLOAT64, &wide));
    const double *edges = wide.data;
    for (size_t i = 0, size = td_tensor_count(given); i < size; i++) {
        if (floats && isnan(edges[i])) return td_fail_element(call, BOUNDARIES, i, "cannot be a boundary");
        if (i == 0) continue;
        bool falls = floats ? edges[i] < edges[i - 1]
                     : given->dtype == TD_UINT64
                         ? (uint64_t)td_integer_at(given, i) < (uint64_t)td_integer_at(given, i - 1)
                         : td_integer_at(given, i) < td_integer_at(given, i - 1);
        if (falls)
            return td_fail_element(call, BOUNDARIES, i, "is less than the one before it; boundaries must be sorted");
    }
    return TD_OK;
}

static td_status bucketize_infer(td_call *call) {
    const td_tensor *x = call->in[X], *boundaries = call->in[BOUNDARIES];
    call->out->dtype = TD_INT64;
    if (td_dtype_in(x->dtype, TD_FLOATS) && !td_dtype_in(boundaries->dtype, TD_FLOATS))
        return td_fail_input(call, BOUNDARIES, TD_ERR_DTYPE,
                             "x is %s but boundaries is %s, which would drop its fractions; give float boundaries",
                             td_dtype_name(x->dtype), td_dtype_name(boundaries->dtype));
    TD_TRY(check_rank(call));
    call->prepared = boundaries->data; /* tells `run` that they are checked */
    if (!boundaries->data) return TD_OK;
    TD_TRY(
        td_arena_spend(call->arena, td_tensor_bytes(boundaries), call->err)); /* any number of steps may share them */
    return check_order(call);
}

/* Between uint64 and the other integers, a value with its top bit set lies outside all the boundaries. */
static void place_wrapped(const td_tensor *x, int64_t *buckets, int64_t last) {
    for (size_t i = 0, count = td_tensor_count(x); i < count; i++)
        if (td_integer_at(x, i) < 0) buckets[i] = x->dtype == TD_UINT64 ? last : 0;
}

static td_status bucketize_run(td_call *call) {
    TD_TRY(check_rank(call));
    if (!call->prepared) TD_TRY(check_order(call));
    td_dtype dtype = compared_as(call->in[BOUNDARIES]->dtype);
    td_tensor x, boundaries;
    TD_TRY(td_call_convert(call, X, dtype, &x));
    TD_TRY(td_call_convert(call, BOUNDARIES, dtype, &boundaries));
    TD_TRY(td_call_alloc_like(call, &x));

    int64_t *buckets = call->out->data;
    search *find = searches[dtype][call->args[SIDE].integer];
    for (size_t i = 0, count = td_tensor_count(&x); i < count; i += BLOCK)
        find(buckets + i, (const char *)x.data + i * td_dtype_size(dtype), count - i < BLOCK ? count - i : BLOCK,
             boundaries.data, (size_t)boundaries.shape[0]);
    if (td_dtype_in(dtype, TD_INTEGERS) && (dtype == TD_UINT64) != (call->in[X]->dtype == TD_UINT64))
        place_wrapped(call->in[X], buckets, boundaries.shape[0]);
    return TD_OK;
}

const td_op td_op_bucketize = {
    .name = "Bucketize",
    .summary = "Finds the bucket of each number among sorted boundaries.",
    .details =
        "`x` is first rounded to the dtype of float boundaries: declare them float32 to equal Keras, and float64 "
        "to equal NumPy. Integers are compared with integers exactly. NaN goes to the last bucket. Boundaries "
        "may repeat; unsorted or NaN boundaries are an error, and so is a float `x` with integer boundaries. A "
        "ragged input keeps its lengths.",
    .reference = "Keras `Discretization`, TensorFlow `Bucketize` and `numpy.digitize`; with `side` `left`, "
                 "`torch.bucketize`. TensorFlow reads subnormals as zero, and Caffe2 puts NaN in bucket 0.",
    .example = "{\"inputs\":{\"x\":[17,18,40,70],\"boundaries\":[18,25,65]}}",
    .inputs = (const td_input_spec[]){{"x", "The numbers.", TD_NUMBERS, TD_IN_RAGGED | TD_IN_PARTNER},
                                      {"boundaries", "A rising list.", TD_NUMBERS,
                                       TD_IN_PARTNER | TD_IN_FRACTIONS | TD_IN_LIST},
                                      {0}},
    .args = (const td_arg_spec[]){{"side", "`right` counts the boundaries <= x, and `left` those < x.", TD_ARG_CHOICE,
                                   .choices = (const char *const[]){"right", "left", NULL}},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 from 0 to the number of boundaries, shaped like `x`."}, {0}},
    .infer = bucketize_infer,
    .run = bucketize_run,
};
