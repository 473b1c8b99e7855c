/* ArgMax and ArgMin. */
#include "core/op/segments/extremes.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/op/vector_rows.h"

enum { X };
enum { AXIS, KEEPDIMS, SELECT_LAST_INDEX };

/* The output starts with the shape of `x`. */
static td_status reduce_shape(td_call *call, int *axis) {
    TD_TRY(td_call_check_dense_axis(call, call->args[AXIS].integer, "SequencePool"));
    TD_TRY(td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, call->in[X]->rank, axis));
    call->out->dtype = TD_INT64;
    call->out->shape[*axis] = 1;
    if (!call->args[KEEPDIMS].integer) td_remove_axis(call->out, *axis);
    return TD_OK;
}

static td_status search_infer(td_call *call) {
    int axis;
    if (call->in[X]->rank != TD_UNKNOWN_RANK) return reduce_shape(call, &axis);
    call->out->dtype = TD_INT64;
    return TD_OK;
}

static td_status search_run(td_call *call, bool least) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    int axis;
    *out = *x;
    TD_TRY(reduce_shape(call, &axis));
    if (x->shape[axis] == 0)
        return td_fail_input(call, X, TD_ERR_SHAPE, "x has shape %s, so axis %d has no " TD_PLAIN " element",
                             td_shape_text(x).text, axis, least ? "least" : "greatest");
    TD_TRY(td_call_alloc(call, out));
    if (td_tensor_count(out) == 0) return TD_OK;

    return td_find_extremes(call, out->data, x,
                            (td_extreme_search){.segments = {.count = td_extent(x, 0, axis),
                                                             .length = (size_t)x->shape[axis],
                                                             .width = td_extent(x, axis + 1, x->rank)},
                                                .least = least,
                                                .last = call->args[SELECT_LAST_INDEX].integer});
}

static td_status search_check_rows(td_track *track) {
    const td_arg *args = track->call->args;
    return td_track_along(track, &(td_axis_list){1, {args[AXIS].integer}}, !args[KEEPDIMS].integer,
                          "give another axis");
}

#define DEFINE_SEARCH(id, op_name, function, extreme, least)                                                           \
    static td_status id##_run(td_call *call) {                                                                         \
        return search_run(call, least);                                                                                \
    }                                                                                                                  \
    const td_op td_op_##id = {                                                                                         \
        .name = (op_name),                                                                                             \
        .summary = "Gives the position of the " extreme " element along an axis.",                                     \
        .details = "NaN counts as the " extreme ", and 0 ties with -0. An axis of size 0 is an error.",                \
        .reference = "ONNX `" op_name "`, `numpy." function "`.",                                                      \
        .example = "{\"args\":{\"axis\":1,\"keepdims\":false},\"inputs\":{\"x\":[[0.1,0.7,0.2],[0.5,0.25,0.25]]}}",    \
        .inputs =                                                                                                      \
            (const td_input_spec[]){{"x", "The values. " TD_VECTOR_ROWS_DETAILS, TD_NUMBERS, TD_IN_RAGGED}, {0}},      \
        .args = (const td_arg_spec[]){{"axis", "The axis to search; negative counts from the end.", TD_ARG_INTEGER},   \
                                      {"keepdims", "Keep that axis, with size 1.", TD_ARG_FLAG, .fallback = 1},        \
                                      {"select_last_index", "Of equal elements, take the last and not the first.",     \
                                       TD_ARG_FLAG},                                                                   \
                                      {0}},                                                                            \
        .outputs = (const td_output_spec[]){{"output", "int64 positions."}, {0}},                                      \
        .cost = 1,                                                                                                     \
        .rows = {TD_ROWS_CHECKED, search_check_rows},                                                                  \
        .infer = search_infer,                                                                                         \
        .run = id##_run,                                                                                               \
    };

DEFINE_SEARCH(arg_max, "ArgMax", "argmax", "greatest", false)
DEFINE_SEARCH(arg_min, "ArgMin", "argmin", "least", true)
