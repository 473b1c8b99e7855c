#include "core/base/sizes.h"
#include "core/op/axis_set.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"
#include "core/ops/shape/padding.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { X, PADS, CONSTANT_VALUE, AXES };
enum { MODE };

static const char *const modes[] = {
    [TD_PAD_CONSTANT] = "constant", [TD_PAD_EDGE] = "edge", [TD_PAD_REFLECT] = "reflect", [TD_PAD_WRAP] = "wrap", NULL};

/* For each axis of x. */
typedef struct {
    bool are_known;
    int64_t before[TD_MAX_RANK], after[TD_MAX_RANK];
} margins;

static td_status read_margins(td_call *call, margins *m) {
    const td_tensor *pads = call->in[PADS], *given_axes = call->in[AXES];
    int rank = call->in[X]->rank;
    *m = (margins){0};
    if (rank == TD_UNKNOWN_RANK || td_is_type(pads) || (given_axes && td_is_type(given_axes))) return TD_OK;
    td_axis_list axes = {.count = rank};
    for (int axis = 0; axis < rank; axis++) axes.at[axis] = axis;
    if (given_axes) {
        TD_TRY(td_call_axis_set(call, AXES, rank, &(td_axis_set){0}));
        TD_TRY(td_call_axis_list(call, AXES, &axes));
    }
    if (pads->shape[0] != 2 * (int64_t)axes.count)
        return td_fail_input(
            call, PADS, TD_ERR_SHAPE,
            "pads must have two entries for each of %d axes, all the starts and then all the ends, but "
            "has %" PRId64,
            axes.count, pads->shape[0]);
    for (int i = 0; i < axes.count; i++) {
        int64_t axis = axes.at[i] < 0 ? axes.at[i] + rank : axes.at[i];
        m->before[axis] = td_index_at(pads, (size_t)i);
        m->after[axis] = td_index_at(pads, (size_t)axes.count + (size_t)i);
    }
    m->are_known = true;
    return TD_OK;
}

static bool changes(const margins *m, int axis) {
    return !m->are_known || m->before[axis] != 0 || m->after[axis] != 0;
}

/* Negative if more is cut than there is. INT64_MAX, which no check of a size passes, if it overflows. */
static int64_t padded_size(const margins *m, int axis, int64_t size) {
    int64_t added;
    if (__builtin_add_overflow(m->before[axis], m->after[axis], &added)) return m->before[axis] < 0 ? -1 : INT64_MAX;
    return __builtin_add_overflow(size, added, &size) ? INT64_MAX : size;
}

static td_status pad_infer(td_call *call) {
    td_tensor *out = call->out;
    margins m;
    TD_TRY(read_margins(call, &m));
    for (int axis = 0; axis < out->rank; axis++) {
        if (!changes(&m, axis)) continue;
        int64_t size = m.are_known && td_size_is_fixed(out->shape[axis]) ? padded_size(&m, axis, out->shape[axis]) : -1;
        out->shape[axis] = size < 0 || size == INT64_MAX ? TD_UNKNOWN_SIZE : size;
    }
    return TD_OK;
}

/* How many of `size` entries a pad takes away. */
static size_t cut_by(int64_t pad, size_t size) {
    return pad < 0 ? td_min_size(-(size_t)pad, size) : 0;
}

static td_pad_axis plan_axis(const margins *m, int axis, size_t size) {
    size_t skipped = cut_by(m->before[axis], size);
    return (td_pad_axis){.before = m->before[axis] > 0 ? (size_t)m->before[axis] : 0,
                         .skipped = skipped,
                         .kept = size - skipped - cut_by(m->after[axis], size - skipped)};
}

static td_status pad_run(td_call *call) {
    const td_tensor *x = call->in[X], *constant = call->in[CONSTANT_VALUE];
    td_tensor *out = call->out;
    td_pad_mode mode = (td_pad_mode)call->args[MODE].integer;
    if (constant && td_tensor_count(constant) != 1)
        return td_fail_input(call, CONSTANT_VALUE, TD_ERR_SHAPE, "constant_value must be one value, but has shape %s",
                             td_shape_text(constant).text);
    margins m;
    TD_TRY(read_margins(call, &m));

    *out = *x;
    td_pad_axis axes[TD_MAX_RANK];
    int emptied = -1; /* an axis that keeps no entry */
    bool any_changes = false;
    for (int axis = 0; axis < x->rank; axis++) {
        out->shape[axis] = padded_size(&m, axis, x->shape[axis]);
        if (out->shape[axis] < 0)
            return td_fail_input(call, PADS, TD_ERR_SHAPE, "pads cuts more from axis %d than x, of shape %s, has", axis,
                                 td_shape_text(x).text);
        axes[axis] = plan_axis(&m, axis, (size_t)x->shape[axis]);
        if (axes[axis].kept == 0) emptied = axis;
        any_changes |= changes(&m, axis);
    }
    if (!any_changes) return TD_OK;

    TD_TRY(td_call_alloc(call, out));
    size_t count = td_tensor_count(out);
    if (count == 0) return TD_OK;
    const void *value = constant ? constant->data : td_zero_element(x->dtype);
    if (emptied < 0) return td_call_pad(call, x, axes, mode, value);
    if (mode == TD_PAD_CONSTANT)
        return td_move_fill(out->data, value, td_dtype_size(x->dtype), count, call->arena, call->err);
    return td_fail_input(call, X, TD_ERR_SHAPE, "axis %d of x has no entry left to repeat; use the mode constant",
                         emptied);
}

static td_status pad_check_rows(td_track *track) {
    TD_TRY(td_track_first(track));
    TD_TRY(td_track_need_records(track, X));
    margins m;
    TD_TRY(read_margins(track->call, &m));
    if (!m.are_known) return td_track_defer(track);
    return changes(&m, track->in[X].at) ? td_track_refuse_across(track, X, "give that axis pads of 0") : TD_OK;
}

const td_op td_op_pad = {
    .name = "Pad",
    .summary = "Adds entries at the start and the end of axes.",
    .details = "A negative pad cuts entries off, before any are added. SequencePad pads ragged rows.",
    .reference = "ONNX `Pad`; `numpy.pad`, which takes no negative pads.",
    .example = "{\"inputs\":{\"x\":[[1,2],[3,4]],\"pads\":[0,1,0,2]}}",
    .inputs =
        (const td_input_spec[]){{"x", "Dense.", TD_ANY, TD_IN_SHARED},
                                {"pads", "How many to add at the start of each axis, and then at the end of each.",
                                 TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                {"constant_value", "What the mode `constant` adds; 0, false or \"\" if absent.", TD_ANY,
                                 TD_IN_SHARED | TD_IN_OPTIONAL, TD_RANK(0) | TD_RANK(1), "one value"},
                                {"axes", "The axes that `pads` is for; all, if absent.", TD_INTEGERS,
                                 TD_IN_LIST | TD_IN_OPTIONAL, TD_RANK(1)},
                                {0}},
    .args = (const td_arg_spec[]){{"mode",
                                   "Add a constant, the entry at that end, a mirror image about that entry, or the "
                                   "entries from the other end.",
                                   TD_ARG_CHOICE, .choices = modes},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "In the rank and dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, pad_check_rows},
    .infer = pad_infer,
    .run = pad_run,
};
