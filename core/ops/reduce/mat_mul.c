#include "core/op/broadcast.h"
#include "core/op/track.h"
#include "core/op/vector_rows.h"
#include "core/ops/reduce/matrix_sums.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { X0, X1 };

enum { MATRIX_COST = 32 }; /* nanoseconds to find a pair of matrices */

/* The axes before the matrices'. */
static td_tensor stack_of(const td_tensor *x) {
    td_tensor stack = *x;
    stack.rank = x->rank > 2 ? x->rank - 2 : 0;
    return stack;
}

/* The axis of x1 that the sums run along. */
static int depth_axis(const td_tensor *right) {
    return right->rank == 1 ? 0 : right->rank - 2;
}

/* The output starts as the stack of the results. A vector gives it no axis. */
static void append_matrix_axes(td_call *call) {
    const td_tensor *left = call->in[X0], *right = call->in[X1];
    td_tensor *out = call->out;
    if (left->rank > 1) out->shape[out->rank++] = left->shape[left->rank - 2];
    if (right->rank > 1) out->shape[out->rank++] = right->shape[right->rank - 1];
}

/* Every vector of ragged rows meets the same x1. */
static td_status check_vector_rows(td_call *call) {
    if (!call->in[X0]->ragged) return TD_OK;
    TD_TRY(td_call_check_dense_axis(call, -1, "Mul and SequencePool"));
    if (call->in[X1]->rank <= 2) return TD_OK;
    return td_fail_input(call, X1, TD_ERR_SHAPE, "x0 is ragged, so x1 must be a matrix or a vector, but has rank %d",
                         call->in[X1]->rank);
}

static td_status mat_mul_infer(td_call *call) {
    td_tensor *out = call->out;
    TD_TRY(check_vector_rows(call));
    *out = td_type(out->dtype, TD_UNKNOWN_RANK, false);
    td_keep_lengths(out, call->in[X0]);
    if (call->in[X0]->rank == TD_UNKNOWN_RANK || call->in[X1]->rank == TD_UNKNOWN_RANK) return TD_OK;
    td_tensor left = stack_of(call->in[X0]), right = stack_of(call->in[X1]);
    out->rank = left.rank > right.rank ? left.rank : right.rank;
    for (int axis = out->ragged; axis < out->rank; axis++) out->shape[axis] = 1;
    td_broadcast_sizes(out, &left);
    td_broadcast_sizes(out, &right);
    append_matrix_axes(call);
    return TD_OK;
}

/* Which matrix of an operand's stack serves matrix `position` of the results'. */
static size_t matrix_for(const td_tensor *operand, const td_tensor *results, size_t position) {
    size_t matrix = 0, stride = 1;
    for (int back = 1; back <= operand->rank; back++) {
        size_t extent = (size_t)results->shape[results->rank - back],
               own = (size_t)operand->shape[operand->rank - back];
        if (own > 1) matrix += position % extent * stride;
        position /= extent;
        stride *= own;
    }
    return matrix;
}

/* No extent is 0. */
static td_status multiply_stacks(td_call *call, const td_tensor *results) {
    const td_tensor *left = call->in[X0], *right = call->in[X1];
    td_tensor lefts = stack_of(left), rights = stack_of(right);
    td_matrices p = {.rows = left->rank > 1 ? (size_t)left->shape[left->rank - 2] : 1,
                     .depth = (size_t)left->shape[left->rank - 1],
                     .columns = right->rank > 1 ? (size_t)right->shape[right->rank - 1] : 1};
    size_t matrices = td_tensor_count(results), size = td_dtype_size(left->dtype);
    if (td_tensor_count(&rights) == 1) { /* then x0 is one tall matrix */
        p.rows *= matrices;
        matrices = 1;
    }
    TD_TRY(td_call_charge(call, matrices, MATRIX_COST));
    TD_TRY(td_call_charge(call, td_tensor_count(call->out), p.depth));
    for (size_t i = 0; i < matrices; i++) {
        p.left = (const char *)left->data + matrix_for(&lefts, results, i) * p.rows * p.depth * size;
        p.right = (const char *)right->data + matrix_for(&rights, results, i) * p.depth * p.columns * size;
        p.out = (char *)call->out->data + i * p.rows * p.columns * size;
        TD_TRY(td_call_matrix_sums(call, &p, TD_TERM_PRODUCT));
    }
    return TD_OK;
}

static td_status mat_mul_run(td_call *call) {
    const td_tensor *left = call->in[X0], *right = call->in[X1];
    td_tensor *out = call->out, results = stack_of(left), rights = stack_of(right);
    TD_TRY(check_vector_rows(call));
    int64_t depth = left->shape[left->rank - 1];
    if (depth != right->shape[depth_axis(right)])
        return td_fail_input(call, X1, TD_ERR_SHAPE,
                             "x0 has shape %s, so axis %d of x1 must have size %" PRId64 ", but x1 has shape %s",
                             td_shape_text(left).text, depth_axis(right), depth, td_shape_text(right).text);
    if (!td_broadcast_join(&results, &rights))
        return td_fail_input(call, X1, TD_ERR_SHAPE,
                             "x0 has shape %s and x1 has shape %s, whose axes before the last two do not broadcast",
                             td_shape_text(left).text, td_shape_text(right).text);
    *out = results;
    append_matrix_axes(call);
    TD_TRY(td_call_alloc(call, out));
    size_t count = td_tensor_count(out);
    if (count > 0 && depth > 0) return multiply_stacks(call, &results);
    return td_move_fill(out->data, &(uint64_t){0}, td_dtype_size(out->dtype), count, call->arena, call->err);
}

/* The records of an operand may be on an axis of its stack, or be the rows of x0 or the columns of x1. */
static td_status track_operand(td_track *track, size_t input, int stack_rank) {
    const td_tensor *x = track->call->in[input];
    int at = track->in[input].at, own_stack_rank = stack_of(x).rank;
    TD_TRY(td_track_need_records(track, input));
    if (at == (input == X0 ? x->rank - 1 : depth_axis(x)))
        return td_track_refuse_across(track, input, "put the records on axis 0 of a matrix x0");
    if (at < own_stack_rank) return td_track_carry(track, input, at + stack_rank - own_stack_rank);
    return td_track_carry(track, input, input == X0 ? stack_rank : track->call->out->rank - 1);
}

static td_status mat_mul_check_rows(td_track *track) {
    const td_call *call = track->call;
    if (call->in[X0]->ragged) return td_track_first(track);
    if (call->out->rank == TD_UNKNOWN_RANK) return td_track_defer(track);
    td_tensor stacks[] = {stack_of(call->in[X0]), stack_of(call->in[X1])};
    int stack_rank = stacks[X0].rank > stacks[X1].rank ? stacks[X0].rank : stacks[X1].rank;
    for (size_t input = X0; input <= X1; input++)
        if (track->in[input].kind != TD_SAME_FOR_ALL) TD_TRY(track_operand(track, input, stack_rank));
    for (size_t input = X0; input <= X1; input++) {
        int axis = track->out.at - (stack_rank - stacks[input].rank);
        if (track->in[input].kind == TD_SAME_FOR_ALL && axis >= 0 && axis < stacks[input].rank)
            TD_TRY(td_track_need_one(track, input, stacks[input].shape[axis]));
    }
    return TD_OK;
}

const td_op td_op_mat_mul = {
    .name = "MatMul",
    .summary = "Multiplies matrices.",
    .details = "The last two axes are the matrices, and the axes before them broadcast. A vector is a row as `x0` and "
               "a column as `x1`, and gives the output no axis. Each product is rounded and each sum runs left to "
               "right, so a row's result never depends on the batch. Ragged rows of vectors keep their lengths, and "
               "need a matrix or a vector as `x1`.",
    .reference = "ONNX `MatMul` and `numpy.matmul`, within rounding: they add in other orders, and fuse each product "
                 "with its sum.",
    .example = "{\"inputs\":{\"x0\":[[1.0,2.0,3.0],[0.0,1.0,0.5]],\"x1\":[[1.0,0.0],[0.5,2.0],[0.0,-1.0]]}}",
    .inputs =
        (const td_input_spec[]){{"x0", "`[...,M,K]`, `[K]`, or ragged `[B,-1,K]`.", TD_SINGLE_OR_DOUBLE,
                                 TD_IN_SHARED | TD_IN_RAGGED, TD_RANKS_FROM(1)},
                                {"x1", "`[...,K,N]`, or `[K]`.", TD_SINGLE_OR_DOUBLE, TD_IN_SHARED, TD_RANKS_FROM(1)},
                                {0}},
    .outputs = (const td_output_spec[]){{"output", "`[...,M,N]`."}, {0}},
    .approximate = true,
    .rows = {TD_ROWS_CHECKED, mat_mul_check_rows},
    .infer = mat_mul_infer,
    .run = mat_mul_run,
};
