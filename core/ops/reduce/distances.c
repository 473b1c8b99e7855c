#include "core/op/track.h"
#include "core/ops/reduce/matrix_sums.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { X, POINTS };
enum { METRIC };
enum { SQEUCLIDEAN, CITYBLOCK };
static const char *const metrics[] = {[SQEUCLIDEAN] = "sqeuclidean", [CITYBLOCK] = "cityblock", NULL};

static int64_t size_of(const td_tensor *matrix, int axis) {
    return matrix->rank == 2 ? matrix->shape[axis] : TD_UNKNOWN_SIZE;
}

static td_status distances_infer(td_call *call) {
    *call->out =
        (td_tensor){.dtype = TD_FLOAT64, .rank = 2, .shape = {size_of(call->in[X], 0), size_of(call->in[POINTS], 1)}};
    return TD_OK;
}

static td_status distances_run(td_call *call) {
    const td_tensor *x = call->in[X], *points = call->in[POINTS];
    td_tensor *out = call->out;
    if (x->shape[1] != points->shape[0])
        return td_fail_input(call, POINTS, TD_ERR_SHAPE,
                             "x has shape %s, so axis 0 of points must have size %" PRId64 ", but points has shape %s",
                             td_shape_text(x).text, x->shape[1], td_shape_text(points).text);
    TD_TRY(distances_infer(call));
    TD_TRY(td_call_alloc(call, out));
    size_t count = td_tensor_count(out), depth = (size_t)x->shape[1];
    if (count == 0 || depth == 0)
        return td_move_fill(out->data, &(double){0}, sizeof(double), count, call->arena, call->err);
    TD_TRY(td_call_charge(call, count, depth));
    td_matrices matrices = {x->data, points->data, out->data, (size_t)out->shape[0], depth, (size_t)out->shape[1]};
    bool is_squared = call->args[METRIC].integer == SQEUCLIDEAN;
    return td_call_matrix_sums(call, &matrices, is_squared ? TD_TERM_SQUARED_DIFFERENCE : TD_TERM_ABSOLUTE_DIFFERENCE);
}

static td_status distances_check_rows(td_track *track) {
    TD_TRY(td_track_need_same(track, POINTS));
    return td_track_along(track, &(td_axis_list){1, {1}}, false, "put the records on axis 0");
}

const td_op td_op_distances = {
    .name = "Distances",
    .summary = "Gives the distance from each row to each of some points.",
    .details = "It sums the differences themselves, left to right, so points far from the origin lose no digits.",
    .reference = "`scipy.spatial.distance.cdist(x, points.T, metric)`, within rounding.",
    .example = "{\"inputs\":{\"x\":[[0.0,0.0],[3.0,4.0]],\"points\":[[0.0,3.0],[1.0,0.0]]}}",
    .inputs = (const td_input_spec[]){{"x", "`[B,K]`.", TD_ONLY(TD_FLOAT64), 0, TD_RANK(2)},
                                      {"points", "`[K,N]`: a column for each.", TD_ONLY(TD_FLOAT64), 0, TD_RANK(2)},
                                      {0}},
    .args = (const td_arg_spec[]){{"metric", "The sum of the differences' squares, or of their magnitudes.",
                                   TD_ARG_CHOICE, .choices = metrics},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "`[B,N]`."}, {0}},
    .approximate = true,
    .rows = {TD_ROWS_CHECKED, distances_check_rows},
    .infer = distances_infer,
    .run = distances_run,
};
