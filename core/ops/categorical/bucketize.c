#include "core/op/convert.h"
#include "core/op/review.h"

#include <math.h>

enum { X, BOUNDARIES };
enum { SIDE };
enum { RIGHT, LEFT };
enum { BLOCK = 256 }; /* values that advance together, so that their loads overlap and no branch depends on one */

/* Up to this many boundaries, comparing with each in vector registers beats a binary search. */
static const size_t few_boundaries[TD_DTYPE_COUNT] = {
    [TD_FLOAT16] = 1, [TD_FLOAT32] = 32, [TD_FLOAT64] = 3, [TD_INT64] = 3, [TD_UINT64] = 3};

/* All bits set if `condition` is false, and none if it is true. */
TD_INLINE int64_t ones_unless(bool condition) {
    return (int64_t)condition - 1;
}

/* A value's bucket is the number of boundaries that it does not stop before. NaN stops before none.
 *
 * `scan` takes one off for each boundary that the value stops before. `bisect` keeps each value's bucket within
 * [buckets[i], buckets[i] + choices), where `choices` halves alike for all values; it moves up by a mask, since a
 * branch would guess wrong half the time. */
#define DEFINE_SEARCH(name, dtype, ...)                                                                                \
    TD_INLINE bool stops_before_##name(td_stored_##name x, td_stored_##name edge, int side) {                          \
        if (side == LEFT) return td_load_##name(x) <= td_load_##name(edge);                                            \
        return td_load_##name(x) < td_load_##name(edge);                                                               \
    }                                                                                                                  \
    TD_INLINE void scan_##name(int64_t *restrict buckets, const td_stored_##name *x, size_t count,                     \
                               const td_stored_##name *edges, size_t size, int side) {                                 \
        int32_t stops[BLOCK];                                                                                          \
        memset(stops, 0, count * sizeof *stops);                                                                       \
        for (size_t j = 0; j < size; j++)                                                                              \
            for (size_t i = 0; i < count; i++) stops[i] += stops_before_##name(x[i], edges[j], side) ? 1 : 0;          \
        for (size_t i = 0; i < count; i++) buckets[i] = (int64_t)size - stops[i];                                      \
    }                                                                                                                  \
    TD_INLINE void bisect_##name(int64_t *restrict buckets, const td_stored_##name *x, size_t count,                   \
                                 const td_stored_##name *edges, size_t size, int side) {                               \
        memset(buckets, 0, count * sizeof *buckets);                                                                   \
        for (int64_t choices = (int64_t)size + 1; choices > 1; choices -= choices / 2) {                               \
            int64_t half = choices / 2;                                                                                \
            const td_stored_##name *middle = edges + half - 1;                                                         \
            for (size_t i = 0; i < count; i++)                                                                         \
                buckets[i] += half & ones_unless(stops_before_##name(x[i], middle[buckets[i]], side));                 \
        }                                                                                                              \
    }                                                                                                                  \
    static void search_##name(int64_t *buckets, const void *x, size_t count, const void *edges, size_t size,           \
                              int side) {                                                                              \
        bool few = size <= few_boundaries[dtype];                                                                      \
        if (few && side == LEFT)                                                                                       \
            scan_##name(buckets, x, count, edges, size, LEFT);                                                         \
        else if (few)                                                                                                  \
            scan_##name(buckets, x, count, edges, size, RIGHT);                                                        \
        else if (side == LEFT)                                                                                         \
            bisect_##name(buckets, x, count, edges, size, LEFT);                                                       \
        else                                                                                                           \
            bisect_##name(buckets, x, count, edges, size, RIGHT);                                                      \
    }

#define FOR_COMPARED(X, ...)                                                                                           \
    TD_FOR_FLOATS(X, __VA_ARGS__) X(int64, TD_INT64, __VA_ARGS__) X(uint64, TD_UINT64, __VA_ARGS__)

FOR_COMPARED(DEFINE_SEARCH, )

/* Finds the buckets of at most BLOCK values. */
typedef void search(int64_t *buckets, const void *x, size_t count, const void *edges, size_t size, int side);
static search *const searches[TD_DTYPE_COUNT] = {FOR_COMPARED(TD_BY_DTYPE, search)};

/* Narrow integers are compared as int64, so that no value of x wraps. */
static td_dtype compared_as(td_dtype boundaries) {
    return searches[boundaries] ? boundaries : TD_INT64;
}

static td_status refuse_unsorted(td_call *call, size_t i) {
    return td_fail_element(call, BOUNDARIES, i, "is less than the one before it; boundaries must be sorted");
}

static td_status check_float_order(td_call *call) {
    td_tensor wide;
    TD_TRY(td_call_convert(call, BOUNDARIES, TD_FLOAT64, &wide));
    const double *edges = wide.data;
    for (size_t i = 0, size = td_tensor_count(&wide); i < size; i++) {
        if (isnan(edges[i])) return td_fail_element(call, BOUNDARIES, i, "cannot be a boundary");
        if (i > 0 && edges[i] < edges[i - 1]) return refuse_unsorted(call, i);
    }
    return TD_OK;
}

static td_status check_order(td_call *call) {
    const td_tensor *edges = call->in[BOUNDARIES];
    if (td_dtype_in(edges->dtype, TD_FLOATS)) return check_float_order(call);
    for (size_t i = 1, size = td_tensor_count(edges); i < size; i++) {
        int64_t before = td_integer_at(edges, i - 1), edge = td_integer_at(edges, i);
        bool falls = edges->dtype == TD_UINT64 ? (uint64_t)edge < (uint64_t)before : edge < before;
        if (falls) return refuse_unsorted(call, i);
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
    call->prepared = boundaries->data; /* tells `run` that they are checked */
    if (td_is_type(boundaries)) return TD_OK;
    TD_TRY(td_call_charge_bytes(call, td_tensor_bytes(boundaries))); /* any number of steps may share them */
    return check_order(call);
}

/* Between uint64 and the other integers, a value with its top bit set lies outside all the boundaries. */
static void place_wrapped(const td_tensor *x, int64_t *buckets, int64_t last) {
    for (size_t i = 0, count = td_tensor_count(x); i < count; i++)
        if (td_integer_at(x, i) < 0) buckets[i] = x->dtype == TD_UINT64 ? last : 0;
}

/* A search halves its choices in about a nanosecond, or four if it must widen float16. */
static uint64_t search_ns(td_dtype dtype, size_t size) {
    uint64_t halvings = 0;
    for (; size > 0; size /= 2) halvings++;
    return dtype == TD_FLOAT16 ? 4 * halvings : halvings;
}

static td_status bucketize_run(td_call *call) {
    if (!call->prepared) TD_TRY(check_order(call));
    td_dtype dtype = compared_as(call->in[BOUNDARIES]->dtype);
    size_t size = td_tensor_count(call->in[BOUNDARIES]);
    TD_TRY(td_call_charge(call, td_tensor_count(call->in[X]), search_ns(dtype, size)));
    td_tensor x, boundaries;
    TD_TRY(td_call_convert(call, X, dtype, &x));
    TD_TRY(td_call_convert(call, BOUNDARIES, dtype, &boundaries));
    TD_TRY(td_call_alloc_like(call, &x));

    int64_t *buckets = call->out->data;
    const char *values = x.data;
    size_t width = td_dtype_size(dtype);
    int side = (int)call->args[SIDE].integer;
    size_t count = td_tensor_count(&x);
    TD_FOR_TILES(tile, count, call) {
        for (size_t first = tile.first; first < tile.end; first += BLOCK) {
            size_t block = tile.end - first < BLOCK ? tile.end - first : BLOCK;
            searches[dtype](buckets + first, values + first * width, block, boundaries.data, size, side);
        }
    }
    bool one_is_uint64 = (dtype == TD_UINT64) != (call->in[X]->dtype == TD_UINT64);
    if (td_dtype_in(dtype, TD_INTEGERS) && one_is_uint64) place_wrapped(call->in[X], buckets, boundaries.shape[0]);
    return TD_OK;
}

/* Sets *changed to the first boundary that the step does not hold as it is written, or to an empty phrase. */
static td_status find_rounded(td_review *review, td_phrase *changed) {
    const td_tensor *rounded = review->call->in[BOUNDARIES];
    td_arena mark = *review->arena;
    td_tensor exact;
    TD_TRY(review->read_as_written(review, BOUNDARIES, &exact));
    *changed = (td_phrase){0};
    for (size_t i = 0, count = exact.data ? td_tensor_count(rounded) : 0; i < count && !changed->text[0]; i++)
        if (td_float_at(&exact, i) != td_float_at(rounded, i))
            *changed = td_phrase_of("%s to %.17g", td_element_text(&exact, i).text, td_float_at(rounded, i));
    td_arena_rewind(review->arena, &mark);
    return TD_OK;
}

static td_status bucketize_review(td_review *review) {
    const td_tensor *rounded = review->call->in[BOUNDARIES];
    if (td_is_type(rounded) || (rounded->dtype != TD_FLOAT32 && rounded->dtype != TD_FLOAT16)) return TD_OK;
    bool is_first;
    TD_TRY(td_review_note_scan(review, rounded, &is_first));
    if (!is_first) return TD_OK;
    td_phrase changed;
    TD_TRY(find_rounded(review, &changed));
    if (!changed.text[0]) return TD_OK;
    return td_review_warn(
        review,
        "%s has no dtype, so the boundaries are rounded to x's %s, which changes %s; write them as "
        "{\"dtype\":\"float64\",\"data\":[...]} to equal NumPy and scikit-learn, or as float32 to equal Keras",
        review->name_of(review, BOUNDARIES).text, td_dtype_name(rounded->dtype), changed.text);
}

const td_op td_op_bucketize = {
    .name = "Bucketize",
    .summary = "Finds the bucket of each number among sorted boundaries.",
    .details =
        "`x` is first rounded to the dtype of float boundaries: declare them float32 to equal Keras, and float64 "
        "to equal NumPy. Integers are compared with integers exactly. NaN goes to the last bucket. Boundaries "
        "may repeat; unsorted or NaN boundaries are an error, and so is a float `x` with integer boundaries. A "
        "ragged input keeps its lengths.",
    .reference =
        "Keras `Discretization`, TensorFlow `Bucketize` and `numpy.digitize`, except that TensorFlow reads subnormals "
        "as zero. `side` `left` is `numpy.searchsorted`, and follows `torch.bucketize`, which the tests do not run.",
    .example = "{\"inputs\":{\"x\":[17,18,40,70],\"boundaries\":[18,25,65]}}",
    .inputs = (const td_input_spec[]){{"x", "The numbers.", TD_NUMBERS, TD_IN_RAGGED | TD_IN_PARTNER},
                                      {"boundaries", "A rising list.", TD_NUMBERS,
                                       TD_IN_PARTNER | TD_IN_FRACTIONS | TD_IN_LIST, TD_RANK(1)},
                                      {0}},
    .args = (const td_arg_spec[]){{"side", "`right` counts the boundaries <= x, and `left` those < x.", TD_ARG_CHOICE,
                                   .choices = (const char *const[]){"right", "left", NULL}},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 from 0 to the number of boundaries, shaped like `x`."}, {0}},
    .rows = {TD_ROWS_APART},
    .infer = bucketize_infer,
    .review = bucketize_review,
    .run = bucketize_run,
};
