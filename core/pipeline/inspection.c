#include "core/pipeline/inspection.h"

enum { STEP_NS = 100 };

static void list_values(td_inspection *inspection, td_references references, bool *is_listed) {
    td_pipeline *prefix = &inspection->prefix;
    for (size_t i = 0; i < references.count; i++) {
        if (!references.items[i].name.bytes) continue;
        const td_value *value = &prefix->values.items[td_index_find(&prefix->names, references.items[i].name)];
        if (is_listed[value->slot]) continue;
        is_listed[value->slot] = true;
        td_values *list = td_is_hidden(&prefix->secrecy, value->slot) ? &inspection->hidden : &prefix->outputs;
        list->items[list->count++] = (td_value){
            .name = value->name, .tensor = value->bare ? value->readings->tensor : value->tensor, .slot = value->slot};
    }
}

td_status td_inspect_step(td_inspection *inspection, const td_pipeline *pipeline, size_t step, td_arena *arena,
                          td_error *err) {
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
        list_values(inspection, source->inputs, is_listed);
        list_values(inspection, source->outputs, is_listed);
    }
    return td_plan_make(&prefix->plan, (td_steps){prefix->steps, prefix->step_count}, prefix->slot_count,
                        prefix->outputs, TD_ALL_PASSES, arena, err);
}
