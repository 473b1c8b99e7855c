#include "core/op/axis_list.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"

enum { X, STARTS, ENDS, AXES, STEPS, INPUTS };

/* Reads lists[STARTS..STEPS] as far as they are known. Absent axes are 0, 1, 2..., and absent steps 1. */
static td_status read_lists(td_call *call, td_axis_list *lists) {
    const td_axis_list *starts = &lists[STARTS];
    TD_TRY(td_call_axis_list(call, STARTS, &lists[STARTS]));
    for (size_t input = ENDS; input < INPUTS; input++) {
        td_axis_list *list = &lists[input];
        if (call->in[input]) {
            TD_TRY(td_call_axis_list(call, input, list));
        } else {
            *list = (td_axis_list){.count = starts->count};
            for (int i = 0; i < list->count; i++) list->at[i] = input == AXES ? i : 1;
        }
        bool counts_known = list->count != TD_UNKNOWN_RANK && starts->count != TD_UNKNOWN_RANK;
        if (counts_known && list->count != starts->count)
            return td_fail_input(call, input, TD_ERR_SHAPE, "%s has %d entries but starts has %d",
                                 call->op->inputs[input].name, list->count, starts->count);
    }
    for (int i = 0; i < lists[STEPS].count; i++)
        if (lists[STEPS].at[i] == 0) return td_fail_element(call, STEPS, (size_t)i, "cannot be a step");
    return TD_OK;
}

/* Counts each axis from the front, if the rank of x is known. */
static td_status resolve_axes(td_call *call, td_axis_list *axes) {
    int rank = call->in[X]->rank;
    if (rank == TD_UNKNOWN_RANK) return TD_OK;
    size_t blamed = call->in[AXES] ? AXES : STARTS;
    bool seen[TD_MAX_RANK] = {0};
    for (int i = 0; i < axes->count; i++) {
        int axis;
        TD_TRY(td_call_axis(call, call->input_places[blamed], axes->at[i], rank, &axis));
        if (seen[axis]) return td_fail_input(call, AXES, TD_ERR_ARG, "axes names axis %d twice", axis);
        seen[axis] = true;
        axes->at[i] = axis;
    }
    return TD_OK;
}

static int64_t clamp_bound(int64_t bound, int64_t extent, int64_t least, int64_t most) {
    if (bound < 0) bound += extent;
    if (bound < least) bound = least;
    return bound > most ? most : bound;
}

/* Narrows one axis of `view`, and returns how many bytes further on it starts. */
static int64_t narrow(td_strided *view, int64_t axis, int64_t start, int64_t end, int64_t step) {
    int64_t extent = view->shape[axis], stride = view->strides[axis], distance;
    uint64_t pace; /* unsigned, since the step may be INT64_MIN */
    if (step > 0) {
        start = clamp_bound(start, extent, 0, extent);
        distance = clamp_bound(end, extent, 0, extent) - start;
        pace = (uint64_t)step;
    } else {
        start = clamp_bound(start, extent, 0, extent - 1);
        distance = start - clamp_bound(end, extent, -1, extent - 1);
        pace = 0 - (uint64_t)step;
    }
    if (distance <= 0) {
        view->shape[axis] = 0;
        return 0;
    }
    int64_t steps_taken = (int64_t)((uint64_t)(distance - 1) / pace);
    view->shape[axis] = steps_taken + 1;
    if (steps_taken > 0) view->strides[axis] *= step; /* a step that is never taken may be huge */
    return start * stride;
}

static bool is_contiguous(const td_strided *view, size_t width) {
    int64_t packed_stride = (int64_t)width; /* the size of all that lies after `axis` */
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] > 1 && view->strides[axis] != packed_stride) return false;
        packed_stride *= view->shape[axis];
    }
    return true;
}

static bool bounds_are_known(const td_axis_list *lists) {
    for (size_t input = STARTS; input < INPUTS; input++)
        if (lists[input].count == TD_UNKNOWN_RANK) return false;
    return true;
}

/* Whether entry i is how ONNX models write "all of it". */
static bool takes_whole_axis(const td_axis_list *lists, int i) {
    return lists[STARTS].at[i] == 0 && lists[ENDS].at[i] >= INT32_MAX && lists[STEPS].at[i] == 1;
}

static int64_t sliced_size(int64_t size, const td_axis_list *lists, int i) {
    if (!bounds_are_known(lists)) return TD_UNKNOWN_SIZE;
    if (!td_size_is_fixed(size)) return TD_UNKNOWN_SIZE;
    td_strided view = {.rank = 1, .shape = {size}};
    narrow(&view, 0, lists[STARTS].at[i], lists[ENDS].at[i], lists[STEPS].at[i]);
    return view.shape[0];
}

static td_status slice_infer(td_call *call) {
    td_axis_list lists[INPUTS];
    TD_TRY(read_lists(call, lists));
    TD_TRY(resolve_axes(call, &lists[AXES]));
    td_tensor *out = call->out;
    if (lists[AXES].count == TD_UNKNOWN_RANK) td_forget_sizes(out);
    for (int i = 0; i < lists[AXES].count && out->rank != TD_UNKNOWN_RANK; i++) {
        int64_t axis = lists[AXES].at[i];
        out->shape[axis] = sliced_size(out->shape[axis], lists, i);
    }
    return TD_OK;
}

static td_status slice_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    td_axis_list lists[INPUTS];
    TD_TRY(read_lists(call, lists));
    TD_TRY(resolve_axes(call, &lists[AXES]));
    size_t width = td_dtype_size(x->dtype);
    td_strided view = {.rank = x->rank};
    for (int axis = 0; axis < x->rank; axis++) {
        view.shape[axis] = x->shape[axis];
        view.strides[axis] = (int64_t)(td_extent(x, axis + 1, x->rank) * width);
    }
    int64_t offset = 0;
    for (int i = 0; i < lists[STARTS].count; i++)
        offset += narrow(&view, lists[AXES].at[i], lists[STARTS].at[i], lists[ENDS].at[i], lists[STEPS].at[i]);

    *out = *x;
    memcpy(out->shape, view.shape, sizeof view.shape);
    if (td_tensor_count(out) == 0) return TD_OK;
    out->data = (char *)x->data + offset;
    if (is_contiguous(&view, width)) return TD_OK;
    TD_TRY(td_call_alloc(call, out));
    return td_move_strided(out->data, (const char *)x->data + offset, width, &view, call->arena, call->err);
}

/* A range of a shape, which may leave the size of the batch behind. */
static td_status track_sizes(td_track *track, const td_axis_list *lists) {
    int64_t size = track->call->in[X]->shape[0];
    TD_TRY(td_track_first(track));
    if (lists[STARTS].count == 0) return TD_OK;
    if (!td_size_is_fixed(size)) return td_track_defer(track);
    td_strided view = {.rank = 1, .shape = {size}, .strides = {1}};
    int64_t distance = track->in[X].at - narrow(&view, 0, lists[STARTS].at[0], lists[ENDS].at[0], lists[STEPS].at[0]);
    track->out.at = (int)(distance / view.strides[0]);
    if (distance % view.strides[0] != 0 || track->out.at < 0 || track->out.at >= view.shape[0])
        track->out = (td_spread){TD_SAME_FOR_ALL};
    return TD_OK;
}

/* The size of the batch may be the end of a range that takes all the records. That leaves nothing to check of it. */
static td_status check_end_is_last_record(td_track *track, td_axis_list *lists) {
    const td_tensor *x = track->call->in[X];
    int i = track->in[ENDS].at, at = track->in[X].at;
    TD_TRY(resolve_axes(track->call, &lists[AXES]));
    if (lists[AXES].at[i] != at || lists[ENDS].at[i] < x->shape[at]) return td_track_need_same(track, ENDS);
    lists[ENDS].at[i] = INT64_MAX;
    return TD_OK;
}

static td_status slice_check_rows(td_track *track) {
    for (size_t input = STARTS; input < INPUTS; input++)
        if (input != ENDS || track->in[ENDS].kind != TD_BATCH_SIZE) TD_TRY(td_track_need_same(track, input));
    td_axis_list lists[INPUTS], narrowed = {0};
    TD_TRY(read_lists(track->call, lists));
    if (!bounds_are_known(lists)) return td_track_defer(track);
    if (track->in[X].kind == TD_BATCH_SIZE) return track_sizes(track, lists);
    if (track->in[X].kind == TD_SAME_FOR_ALL) return td_track_need_same(track, ENDS);
    if (track->in[ENDS].kind == TD_BATCH_SIZE) TD_TRY(check_end_is_last_record(track, lists));
    for (int i = 0; i < lists[AXES].count; i++)
        if (!takes_whole_axis(lists, i)) narrowed.at[narrowed.count++] = lists[AXES].at[i];
    return td_track_along(track, &narrowed, false, "give other axes, such as [1]");
}

const td_op td_op_slice = {
    .name = "Slice",
    .summary = "Takes a range along some axes.",
    .details = "Negative bounds and axes count from the end, and bounds clamp. A step of 0 and a repeated axis are "
               "errors. `x` must be dense.",
    .reference = "ONNX `Slice`; `x[start:end:step]` in NumPy, except that going backwards from before the first "
                 "element takes that element, as ONNX says, where NumPy takes none.",
    .example = "{\"inputs\":{\"x\":[[1,2,3],[4,5,6]],\"starts\":[1],\"ends\":[3],\"axes\":[1]}}",
    .inputs = (const td_input_spec[]){{"x", "What to take from.", TD_ANY, TD_IN_TABLE},
                                      {"starts", "The first index on each axis.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                      {"ends", "The index to stop before.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                      {"axes", "The axes meant; if absent, the first ones.", TD_INTEGERS,
                                       TD_IN_LIST | TD_IN_OPTIONAL, TD_RANK(1)},
                                      {"steps", "If absent, 1; negative goes backwards.", TD_INTEGERS,
                                       TD_IN_LIST | TD_IN_OPTIONAL, TD_RANK(1)},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "The rank of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, slice_check_rows},
    .infer = slice_infer,
    .run = slice_run,
};
