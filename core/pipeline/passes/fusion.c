#include "core/pipeline/passes/fusion.h"

#include "core/op/sizes.h"

extern const td_op td_op_cast, td_op_concat;

typedef struct {
    size_t reads;    /* as an input of a step, or as an output of the pipeline */
    td_step *marker; /* that writes the slot's elements, if it gets them from td_call_zeros */
} slot_use;

static td_marks marks_of(const td_step *step) {
    const td_call *call = &step->call;
    return call->op->marks && !step->folded ? call->op->marks(call) : TD_NOT_MARKS;
}

static void find_uses(const td_pipeline *pipeline, slot_use *uses) {
    for (size_t i = 0; i < pipeline->outputs.count; i++) uses[pipeline->outputs.items[i].slot].reads++;
    for (size_t i = 0; i < pipeline->step_count; i++) {
        td_step *step = &pipeline->steps[i];
        if (marks_of(step) != TD_NOT_MARKS) uses[step->first_slot].marker = step;
        for (size_t input = 0; input < step->call.input_count; input++)
            if (td_step_reads_slot(step, input)) uses[step->slots[input]].reads++;
    }
}

/* The step that marks an input which nothing else reads, or NULL. */
static td_step *own_marker(const td_step *reader, size_t input, const slot_use *uses) {
    if (!td_step_reads_slot(reader, input)) return NULL;
    const slot_use *use = &uses[reader->slots[input]];
    return use->reads == 1 ? use->marker : NULL;
}

static void fuse_cast(const td_step *cast, slot_use *uses) {
    td_step *marker = own_marker(cast, 0, uses);
    /* After a first Cast, a second one would find its input in a dtype that it does not expect. */
    if (!marker || marks_of(marker) != TD_MARKS_ONES || marker->first_slot != cast->slots[0]) return;
    marker->call.out->dtype = cast->call.out->dtype;
    uses[cast->first_slot].marker = marker;
}

/* Whether a Concat puts matrices side by side, and each has the same width in every run. */
static bool joins_fixed_columns(const td_call *concat) {
    int64_t axis = concat->args[0].integer;
    if (concat->input_count < 2 || (axis != 1 && axis != -1)) return false;
    for (size_t i = 0; i < concat->input_count; i++)
        if (concat->in[i]->rank != 2 || !td_size_is_fixed(concat->in[i]->shape[1])) return false;
    return td_size_is_fixed(concat->out->shape[1]);
}

static td_step *part_of(const td_step *concat, size_t input, const slot_use *uses) {
    return concat->call.in[input]->shape[1] > 0 ? own_marker(concat, input, uses) : NULL;
}

/* The other inputs' columns are zeroed for nothing, and are held from the first part on. */
static bool is_mostly_parts(const td_step *concat, const slot_use *uses) {
    int64_t marked = 0, width = concat->call.out->shape[1];
    for (size_t i = 0; i < concat->call.input_count; i++)
        if (part_of(concat, i, uses)) marked += concat->call.in[i]->shape[1];
    return marked > 0 && marked >= width - marked;
}

static td_status fuse_concat(td_step *concat, const slot_use *uses, td_arena *arena, td_error *err) {
    const td_call *call = &concat->call;
    if (!joins_fixed_columns(call) || !is_mostly_parts(concat, uses)) return TD_OK;
    TD_NEW(td_join_part, parts, call->input_count, arena, err);
    const td_step *earliest = concat;
    size_t opener = 0;
    int64_t column = 0;
    for (size_t i = 0; i < call->input_count; column += call->in[i++]->shape[1]) {
        td_step *marker = part_of(concat, i, uses);
        if (!marker) continue;
        parts[i] = (td_join_part){.join_width = call->out->shape[1], .first_column = column};
        marker->call.part = &parts[i];
        marker->join_slot = concat->first_slot;
        if (marker > earliest) continue;
        earliest = marker;
        opener = i;
    }
    parts[opener].opens_join = true;
    concat->join_slot = concat->first_slot;
    return TD_OK;
}

td_status td_fuse_steps(td_pipeline *pipeline, td_arena *arena, td_error *err) {
    TD_NEW(slot_use, uses, pipeline->slot_count, arena, err);
    find_uses(pipeline, uses);
    for (size_t i = 0; i < pipeline->step_count; i++) {
        td_step *step = &pipeline->steps[i];
        if (step->call.op == &td_op_cast) fuse_cast(step, uses);
        if (step->call.op == &td_op_concat) TD_TRY(fuse_concat(step, uses, arena, err));
    }
    return TD_OK;
}

void td_unfuse_step(td_step *copy, const td_pipeline *pipeline) {
    if (marks_of(copy) != TD_NOT_MARKS) copy->call.out = &pipeline->values.items[copy->first_slot].tensor;
    copy->call.part = NULL;
    copy->join_slot = 0;
}
