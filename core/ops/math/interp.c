#include "core/op/convert.h"

#include <math.h>

enum { X, XP, FP };
enum { PROBE_COST = 4 }; /* nanoseconds for each halving of the search */

typedef struct {
    const double *x, *y;
    size_t count; /* at least 1 */
} curve;

/* The last point at or before `x`, which is not before the first. It has no branch to mispredict. */
static size_t point_before(curve points, double x) {
    size_t first = 0;
    for (size_t left = points.count; left > 1; left -= left / 2) {
        size_t middle = first + left / 2;
        first = points.x[middle] <= x ? middle : first;
    }
    return first;
}

static double value_at(curve points, double x) {
    if (points.count == 1 || x < points.x[0]) return points.y[0];
    if (isnan(x)) return x;
    size_t i = point_before(points, x);
    if (i == points.count - 1 || points.x[i] == x) return points.y[i];

    double slope = (points.y[i + 1] - points.y[i]) / (points.x[i + 1] - points.x[i]);
    double from_left = slope * (x - points.x[i]) + points.y[i];
    if (!isnan(from_left)) return from_left;
    /* An infinity at one end may still leave an answer from the other. */
    double from_right = slope * (x - points.x[i + 1]) + points.y[i + 1];
    return isnan(from_right) && points.y[i] == points.y[i + 1] ? points.y[i] : from_right;
}

static td_status read_curve(td_call *call, curve *points) {
    td_tensor xp, fp;
    TD_TRY(td_call_convert(call, XP, TD_FLOAT64, &xp));
    TD_TRY(td_call_convert(call, FP, TD_FLOAT64, &fp));
    *points = (curve){xp.data, fp.data, td_tensor_count(&xp)};
    if (points->count == 0) return td_fail_input(call, XP, TD_ERR_SHAPE, "xp is empty, but needs at least one point");
    if (td_tensor_count(&fp) != points->count)
        return td_fail_input(call, FP, TD_ERR_SHAPE, "fp has %zu values but xp has %zu; they must have as many",
                             td_tensor_count(&fp), points->count);
    TD_FOR_TILES(tile, points->count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (isnan(points->x[i])) return td_fail_element(call, XP, i, "cannot be the position of a point");
            if (i > 0 && points->x[i] < points->x[i - 1])
                return td_fail_element(call, XP, i, "is less than the value before it, but xp must be sorted");
        }
    }
    return TD_OK;
}

static td_status interp_infer(td_call *call) {
    call->out->dtype = TD_FLOAT64;
    return TD_OK;
}

static td_status interp_run(td_call *call) {
    curve points;
    td_tensor x;
    TD_TRY(read_curve(call, &points));
    TD_TRY(td_call_convert(call, X, TD_FLOAT64, &x));
    TD_TRY(td_call_alloc_like(call, &x));
    size_t count = td_tensor_count(&x);
    uint64_t probes = 64 - (uint64_t)__builtin_clzll(points.count);
    TD_TRY(td_call_charge(call, count, probes * PROBE_COST));

    const double *positions = x.data;
    double *values = call->out->data;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) values[i] = value_at(points, positions[i]);
    }
    return TD_OK;
}

const td_op td_op_interp = {
    .name = "Interp",
    .summary = "Reads each element off a curve of straight lines between points.",
    .details =
        "Everything is computed in float64, as `slope * (x - x0) + y0`. Beyond the ends, the result is the first "
        "or last of `fp`. At a position that `xp` repeats, it is the last value there. NaN passes through, "
        "unless there is only one point. An `xp` that falls or holds NaN is an error. A ragged input keeps its "
        "lengths.",
    .reference = "`numpy.interp`, bit for bit.",
    .example = "{\"inputs\":{\"x\":[-1,0.5,2,9],\"xp\":[0,1,3],\"fp\":[0,10,20]}}",
    .inputs =
        (const td_input_spec[]){{"x", "Where to read the curve.", TD_NUMBERS, TD_IN_RAGGED},
                                {"xp", "The positions of the points, sorted.", TD_NUMBERS, TD_IN_LIST, TD_RANK(1)},
                                {"fp", "The value at each point.", TD_NUMBERS, TD_IN_LIST, TD_RANK(1)},
                                {0}},
    .outputs = (const td_output_spec[]){{"output", "float64, in the shape of `x`."}, {0}},
    .cost = 3,
    .rows = {TD_ROWS_APART},
    .infer = interp_infer,
    .run = interp_run,
};
