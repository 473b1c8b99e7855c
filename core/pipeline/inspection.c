#include "core/pipeline/inspection.h"

enum { STEP_NS = 100 };

static bool has_telling_arg(const td_call *call) {
    for (size_t i = 0; i < td_op_arg_count(call->op); i++) {
        td_arg_type type = call->op->args[i].type;
        bool is_setting =
            type == TD_ARG_INTEGER || type == TD_ARG_FLAG || type == TD_ARG_CHOICE || type == TD_ARG_DTYPE;
        if (call->args[i].given && !is_setting) return true;
    }
    return false;
}

static bool reads_only_public(const td_step *step, const bool *is_public) {
    if (step->constant || has_telling_arg(&step->call)) return false;
    for (size_t i = 0; i < step->call.input_count; i++)
        if (step->call.in[i] && !(td_step_reads_slot(step, i) && is_public[step->slots[i]])) return false;
    return true;
}

static void find_public_slots(const td_pipeline *pipeline, bool *is_public) {
    for (size_t slot = 0; slot < pipeline->variable_count; slot++) is_public[slot] = true;
    for (size_t i = 0; i < pipeline->outputs.count; i++) is_public[pipeline->outputs.items[i].slot] = true;
    for (size_t i = 0; i < pipeline->step_count; i++) {
        const td_step *step = &pipeline->steps[i];
        if (!reads_only_public(step, is_public)) continue;
        for (size_t output = 0; output < step->call.output_count; output++) is_public[step->first_slot + output] = true;
    }
}

static void list_values(td_inspection *inspection, td_references references, const bool *is_public, bool *is_listed) {
    td_pipeline *prefix = &inspection->prefix;
    for (size_t i = 0; i < references.count; i++) {
        if (!references.items[i].name.bytes) continue;
        const td_value *value = &prefix->values.items[td_index_find(&prefix->names, references.items[i].name)];
        if (is_listed[value->slot]) continue;
        is_listed[value->slot] = true;
        td_values *list = is_public[value->slot] ? &prefix->outputs : &inspection->hidden;
        list->items[list->count++] = (td_value){
            .name = value->name, .tensor = value->bare ? value->readings->tensor : value->tensor, .slot = value->slot};
    }
}

td_status td_inspect_step(td_inspection *inspection, const td_pipeline *pipeline, size_t step, bool reveals_constants,
                          td_arena *arena, td_error *err) {
    TD_NEW(bool, is_public, pipeline->slot_count, arena, err);
    if (reveals_constants)
        memset(is_public, true, pipeline->slot_count);
    else
        find_public_slots(pipeline, is_public);

    const td_step_source *source = &pipeline->sources[step];
    size_t most = source->inputs.count + source->outputs.count;
    TD_NEW(td_value, shown, most, arena, err);
    TD_NEW(td_value, hidden, most, arena, err);
    TD_NEW(bool, is_listed, pipeline->slot_count, arena, err);
    TD_TRY(td_work_charge(&arena->work, pipeline->step_count * STEP_NS, err));
    *inspection = (td_inspection){*pipeline, {hidden, 0}};
    td_pipeline *prefix = &inspection->prefix;
    prefix->step_count = step + 1;
    prefix->outputs = (td_values){shown, 0};
    prefix->open_proof = (td_open_proof){0}; /* a step's values need not have a row for each record */
    if (!pipeline->steps[step].folded) {
        list_values(inspection, source->inputs, is_public, is_listed);
        list_values(inspection, source->outputs, is_public, is_listed);
    }
    return td_plan_make(&prefix->plan, (td_steps){prefix->steps, prefix->step_count}, prefix->slot_count,
                        prefix->outputs, TD_ALL_PASSES, arena, err);
}
