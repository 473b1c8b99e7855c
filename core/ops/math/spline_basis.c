/* B-splines by the Cox-de Boor recurrence. The order of its operations decides the last bits, and is SciPy's. */
#include "core/op/convert.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>
#include <math.h>

enum { X, KNOTS };
enum { DEGREE, PERIODIC };
enum { MAX_DEGREE = 100 };
enum { ELEMENT_NS = 30, PROBE_NS = 4, TERM_NS = 3 };

typedef struct {
    const double *knots;
    size_t knot_count, degree;
    size_t width; /* how many splines the result has */
    bool periodic;
} basis;

static int64_t width_for(const td_call *call, int64_t knot_count) {
    int64_t degree = call->args[DEGREE].integer;
    return knot_count - degree - 1 - (call->args[PERIODIC].integer ? degree : 0);
}

/* The knots that bound the base interval. */
static size_t low_knot(const basis *b) {
    return b->degree;
}

static size_t high_knot(const basis *b) {
    return b->knot_count - b->degree - 1;
}

static double wrapped(const basis *b, double x) {
    double low = b->knots[low_knot(b)], period = b->knots[high_knot(b)] - low;
    if (period == 0) return isnan(x) ? x : 0;
    double remainder = fmod(x - low, period);
    return low + (remainder < 0 ? remainder + period : remainder);
}

/* The knot that starts the piece of `x`. The first and last pieces reach beyond the base interval. */
static size_t piece_of(const basis *b, double x) {
    size_t first = low_knot(b);
    for (size_t left = high_knot(b) - first; left > 1; left -= left / 2) {
        size_t middle = first + left / 2;
        first = b->knots[middle] <= x ? middle : first;
    }
    return first;
}

/* The degree + 1 splines that are not zero on a piece. Each spline of one degree is shared between two of the next. */
static void evaluate_piece(const basis *b, size_t piece, double x, double *values) {
    values[0] = 1;
    for (size_t degree = 1; degree <= b->degree; degree++) {
        double carried = 0;
        for (size_t i = 0; i < degree; i++) {
            double end = b->knots[piece + 1 + i], start = b->knots[piece + 1 + i - degree];
            if (start == end) {
                values[i] = carried;
                carried = 0;
                continue;
            }
            double share = values[i] / (end - start);
            values[i] = carried + share * (end - x);
            carried = share * (x - start);
        }
        values[degree] = carried;
    }
}

static td_status fill_with_nan(td_call *call, const basis *b, double *row) {
    return td_move_fill(row, &(double){NAN}, sizeof *row, b->width, call->arena, call->err);
}

/* `row` starts as zeros. */
static td_status evaluate(td_call *call, const basis *b, double x, double *row) {
    if (b->periodic) x = wrapped(b, x);
    if (isnan(x)) return fill_with_nan(call, b, row);
    double values[MAX_DEGREE + 1];
    size_t piece = piece_of(b, x);
    evaluate_piece(b, piece, x, values);

    size_t overflows = 0, overflowed_column = 0;
    for (size_t i = 0; i <= b->degree; i++) {
        size_t column = piece - b->degree + i;
        if (column >= b->width) column -= b->width; /* a periodic basis ends with its first splines again */
        row[column] += values[i];
        if (isfinite(values[i])) continue;
        overflows++;
        overflowed_column = column;
    }
    if (overflows == 0) return TD_OK;

    /* SciPy multiplies by an identity matrix, whose zeros make NaN of an overflow in every other column. */
    double kept = overflows == 1 ? row[overflowed_column] : NAN;
    TD_TRY(fill_with_nan(call, b, row));
    row[overflowed_column] = kept;
    return TD_OK;
}

static td_status check_shapes(td_call *call) {
    const td_tensor *x = call->in[X], *knots = call->in[KNOTS];
    int64_t degree = call->args[DEGREE].integer, count = knots->shape[knots->rank - 1];
    int64_t least = call->args[PERIODIC].integer && degree > 0 ? 3 * degree + 1 : 2 * degree + 2;
    if (count < least)
        return td_fail_input(call, KNOTS, TD_ERR_SHAPE,
                             "there are %" PRId64 " knots, but this basis of degree %" PRId64 " needs %" PRId64, count,
                             degree, least);
    bool has_columns = x->rank >= (x->ragged ? 2 : 1);
    if (knots->rank == 1 || (has_columns && x->shape[x->rank - 1] == knots->shape[0])) return TD_OK;
    return td_fail_input(call, KNOTS, TD_ERR_SHAPE,
                         "knots has %" PRId64
                         " rows, but x has shape %s and takes a flat list, or a row for each column",
                         knots->shape[0], td_shape_text(x).text);
}

static td_status check_knots(td_call *call, const td_tensor *knots, size_t row_length) {
    const double *values = knots->data;
    TD_FOR_TILES(tile, td_tensor_count(knots), call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (!isfinite(values[i])) return td_fail_element(call, KNOTS, i, "cannot be a knot");
            if (i > 0 && values[i] < values[i - 1] && i % row_length != 0)
                return td_fail_element(call, KNOTS, i, "is less than the value before it, but knots must be sorted");
        }
    }
    return TD_OK;
}

static td_status spline_basis_infer(td_call *call) {
    const td_tensor *knots = call->in[KNOTS];
    td_tensor *out = call->out;
    out->dtype = TD_FLOAT64;
    if (out->rank == TD_UNKNOWN_RANK) return TD_OK;
    TD_TRY(td_call_check_rank(call, out->rank + 1));
    int64_t count = knots->rank == TD_UNKNOWN_RANK ? TD_UNKNOWN_SIZE : knots->shape[knots->rank - 1];
    int64_t width = td_size_is_fixed(count) ? width_for(call, count) : 0;
    td_insert_axis(out, out->rank, width > 0 ? width : TD_UNKNOWN_SIZE);
    return TD_OK;
}

static td_status allocate_zeros(td_call *call, const td_tensor *x, size_t width) {
    TD_TRY(td_call_check_rank(call, x->rank + 1));
    td_tensor like = *x;
    like.shape[like.rank++] = (int64_t)width;
    TD_TRY(td_call_alloc_like(call, &like));
    return td_move_fill(call->out->data, &(char){0}, 1, td_tensor_bytes(call->out), call->arena, call->err);
}

static td_status spline_basis_run(td_call *call) {
    td_tensor x, knots;
    TD_TRY(check_shapes(call));
    TD_TRY(td_call_convert(call, X, TD_FLOAT64, &x));
    TD_TRY(td_call_convert(call, KNOTS, TD_FLOAT64, &knots));
    int64_t knot_count = knots.shape[knots.rank - 1];
    basis b = {.knot_count = (size_t)knot_count,
               .degree = (size_t)call->args[DEGREE].integer,
               .width = (size_t)width_for(call, knot_count),
               .periodic = call->args[PERIODIC].integer};
    TD_TRY(check_knots(call, &knots, b.knot_count));

    size_t count = td_tensor_count(&x), columns = knots.rank == 2 ? (size_t)knots.shape[0] : 1;
    uint64_t probes = 64 - (uint64_t)__builtin_clzll(b.knot_count);
    uint64_t ns_each = ELEMENT_NS + probes * PROBE_NS + b.degree * (b.degree + 1) / 2 * TERM_NS;
    TD_TRY(td_call_charge(call, count, ns_each));
    TD_TRY(allocate_zeros(call, &x, b.width));

    const double *positions = x.data;
    double *rows = call->out->data;
    for (size_t i = 0; i < count; i++) {
        b.knots = (const double *)knots.data + i % columns * b.knot_count;
        TD_TRY(evaluate(call, &b, positions[i], rows + i * b.width));
        TD_TRY(td_call_progress(call, ns_each + b.width));
    }
    return TD_OK;
}

/* A matrix of knots has a row for each entry along the last axis of x. */
static td_status spline_basis_check_rows(td_track *track) {
    const td_tensor *x = track->call->in[X], *knots = track->call->in[KNOTS];
    if (knots->rank == 1) TD_TRY(td_track_need_same(track, KNOTS));
    TD_TRY(td_track_carry(track, X, track->in[X].at));
    if (knots->rank == 1) return TD_OK;
    if (x->rank == TD_UNKNOWN_RANK || knots->rank == TD_UNKNOWN_RANK) return td_track_defer(track);
    int last = td_nested_rank(x) - 1;
    if (track->in[KNOTS].kind == TD_BY_RECORD && track->in[KNOTS].at == 0) return td_track_carry(track, KNOTS, last);
    TD_TRY(td_track_need_same(track, KNOTS));
    return track->out.at == last ? td_track_refuse_across(track, X, "give the knots as a flat list") : TD_OK;
}

const td_op td_op_spline_basis = {
    .name = "SplineBasis",
    .summary = "Gives the value of every B-spline of a basis at each element.",
    .details = "`T` knots give `T - degree - 1` splines, which sum to 1 on the base interval: that between the knots "
               "left when `degree` are dropped from each end. Beyond it the outer polynomials continue, so Clip `x` "
               "first for constant ends. With `periodic`, `x` is wrapped into that interval, and the last `degree` "
               "splines are added to the first, which leaves `T - 2 * degree - 1`. NaN gives NaN for every spline. "
               "Knots that fall or are not finite are an error. A ragged input keeps its lengths.",
    .reference = "`scipy.interpolate.BSpline(knots, identity, degree)(x)`, and scikit-learn's `SplineTransformer` "
                 "with `continue` or `periodic`, bit for bit.",
    .example = "{\"args\":{\"degree\":2},\"inputs\":{\"x\":[0,0.5,2],\"knots\":[-2,-1,0,1,2,3,4]}}",
    .inputs = (const td_input_spec[]){{"x", "Where to read the splines.", TD_NUMBERS, TD_IN_RAGGED},
                                      {"knots", "Sorted: `[T]`, or `[K,T]` for each of the `K` columns of `x`.",
                                       TD_NUMBERS, TD_IN_LIST, TD_RANK(1) | TD_RANK(2)},
                                      {0}},
    .args = (const td_arg_spec[]){{"degree", "That of the polynomials.", TD_ARG_INTEGER, .fallback = 3, .min = 0,
                                   .max = MAX_DEGREE},
                                  {"periodic", "Repeat the base interval without end.", TD_ARG_FLAG},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "float64: the shape of `x`, and then an axis of splines."}, {0}},
    .rows = {TD_ROWS_CHECKED, spline_basis_check_rows},
    .infer = spline_basis_infer,
    .run = spline_basis_run,
};
