#include "core/pipeline/passes/fusion.h"

#include "core/op/sizes.h"
#include "core/ops/registry.h"

typedef struct {
    size_t reads;      /* as an input of a step, or as an output of the plan */
    td_action *marker; /* that writes the slot's elements, if it gets them from td_call_zeros */
} slot_use;

static td_marks marks_of(const td_action *action) {
    const td_call *call = &action->step->call;
    return call->op->marks ? call->op->marks(call) : TD_NOT_MARKS;
}

/* NULL if there is no room. */
static slot_use *find_uses(const td_plan *plan, td_arena *arena, td_error *err) {
    slot_use *uses = td_arena_zeroed(arena, plan->slot_count, sizeof *uses, err);
    if (!uses) return NULL;
    for (size_t i = 0; i < plan->outputs.count; i++) uses[plan->outputs.items[i].slot].reads++;
    for (size_t i = 0; i < plan->action_count; i++) {
        const td_step *step = plan->actions[i].step;
        if (marks_of(&plan->actions[i]) != TD_NOT_MARKS) uses[step->first_slot].marker = &plan->actions[i];
        for (size_t input = 0; input < step->call.input_count; input++)
            if (td_step_reads_slot(step, input)) uses[step->slots[input]].reads++;
    }
    return uses;
}

/* The marker of an input which nothing else reads, or NULL. */
static td_action *own_marker(const td_step *reader, size_t input, const slot_use *uses) {
    if (!td_step_reads_slot(reader, input)) return NULL;
    const slot_use *use = &uses[reader->slots[input]];
    return use->reads == 1 ? use->marker : NULL;
}

td_status td_fuse_casts(td_plan *plan, td_arena *arena, td_error *err) {
    const slot_use *uses = find_uses(plan, arena, err);
    if (!uses) return td_failure(err);
    for (size_t i = 0; i < plan->action_count; i++) {
        const td_action *cast = &plan->actions[i];
        td_action *marker = cast->step->call.op == &td_op_cast ? own_marker(cast->step, 0, uses) : NULL;
        if (marker && marks_of(marker) == TD_MARKS_ONES) marker->dtype = cast->dtype;
    }
    return TD_OK;
}

/* Whether a Concat puts matrices side by side, and each has the same width in every run. */
static bool joins_fixed_columns(const td_call *concat) {
    int64_t axis = concat->args[0].integer;
    if (concat->input_count < 2 || (axis != 1 && axis != -1)) return false;
    for (size_t i = 0; i < concat->input_count; i++)
        if (concat->in[i]->rank != 2 || !td_size_is_fixed(concat->in[i]->shape[1])) return false;
    return td_size_is_fixed(concat->out->shape[1]);
}

static td_action *joining_marker(const td_step *concat, size_t input, const slot_use *uses) {
    return concat->call.in[input]->shape[1] > 0 ? own_marker(concat, input, uses) : NULL;
}

/* The other inputs' columns are zeroed for nothing, and are held from the first marker on. */
static bool is_mostly_marked(const td_step *concat, const slot_use *uses) {
    int64_t marked = 0, width = concat->call.out->shape[1];
    for (size_t i = 0; i < concat->call.input_count; i++)
        if (joining_marker(concat, i, uses)) marked += concat->call.in[i]->shape[1];
    return marked > 0 && marked >= width - marked;
}

static td_status fuse_join(td_action *concat, const slot_use *uses, td_arena *arena, td_error *err) {
    const td_call *call = &concat->step->call;
    if (!joins_fixed_columns(call) || !is_mostly_marked(concat->step, uses)) return TD_OK;
    TD_NEW(bool, is_marked, call->input_count, arena, err);
    concat->join_slot = concat->step->first_slot;
    concat->join = (td_join){.width = call->out->shape[1], .is_marked = is_marked};
    td_action *earliest = concat;
    int64_t column = 0;
    for (size_t i = 0; i < call->input_count; column += call->in[i++]->shape[1]) {
        td_action *marker = joining_marker(concat->step, i, uses);
        if (!marker) continue;
        is_marked[i] = true;
        marker->join_slot = concat->join_slot;
        marker->join = (td_join){.width = concat->join.width, .first_column = column};
        if (marker < earliest) earliest = marker;
    }
    earliest->join.opens = true;
    return TD_OK;
}

/* A Cast to the dtype that its input has gives a view of it, and reads no element. */
static void see_through_cast(const td_action *cast, slot_use *uses) {
    td_action *marker = own_marker(cast->step, 0, uses);
    if (marker && marker->dtype == cast->dtype) uses[cast->step->first_slot].marker = marker;
}

td_status td_fuse_joins(td_plan *plan, td_arena *arena, td_error *err) {
    slot_use *uses = find_uses(plan, arena, err);
    if (!uses) return td_failure(err);
    for (size_t i = 0; i < plan->action_count; i++) {
        td_action *action = &plan->actions[i];
        if (action->step->call.op == &td_op_cast) see_through_cast(action, uses);
        if (action->step->call.op == &td_op_concat) TD_TRY(fuse_join(action, uses, arena, err));
    }
    return TD_OK;
}
