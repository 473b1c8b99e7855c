#include "core/pipeline/narrowing.h"

#include "core/base/names.h"

enum { STEP_NS = 50 };

static td_status fail_unknown(td_values outputs, td_string label, td_error *err) {
    td_hint hint = {.typed = label};
    for (size_t i = 0; i < outputs.count; i++) td_hint_offer(&hint, outputs.items[i].name);
    return td_fail(err, TD_ERR_ARG, NULL, "outputs: there is no output %s%s", td_quote(label).text,
                   td_hint_text(&hint).text);
}

static td_status choose(const td_pipeline *pipeline, const td_string *labels, size_t count, td_values *chosen,
                        td_arena *arena, td_error *err) {
    if (count == 0) return td_fail(err, TD_ERR_ARG, NULL, "outputs names no output; leave it out to get them all");
    TD_NEW(td_value, items, count, arena, err);
    TD_NEW(bool, is_chosen, pipeline->outputs.count, arena, err);
    *chosen = (td_values){items, 0};
    for (size_t i = 0; i < count; i++) {
        int64_t position = td_index_find(&pipeline->labels, labels[i]);
        if (position < 0) return fail_unknown(pipeline->outputs, labels[i], err);
        if (!is_chosen[position]) items[chosen->count++] = pipeline->outputs.items[position];
        is_chosen[position] = true;
    }
    return TD_OK;
}

static td_status plan_needed_steps(td_pipeline *pipeline, td_values chosen, td_arena *arena, td_error *err) {
    enum { READ = 1, NEEDED = 2 };
    TD_TRY(td_work_charge(&arena->work, pipeline->step_count * STEP_NS, err));
    TD_NEW(uint8_t, uses, pipeline->slot_count, arena, err);
    TD_NEW(bool, left_out, pipeline->step_count, arena, err);
    for (size_t i = 0; i < pipeline->outputs.count; i++) uses[pipeline->outputs.items[i].slot] = READ;
    for (size_t i = 0; i < chosen.count; i++) uses[chosen.items[i].slot] |= NEEDED;
    for (size_t i = pipeline->step_count; i-- > 0;) {
        const td_step *step = &pipeline->steps[i];
        unsigned use = 0;
        for (size_t output = 0; output < step->call.output_count; output++) use |= uses[step->first_slot + output];
        left_out[i] = use == READ;
        for (size_t input = 0; input < step->call.input_count; input++)
            if (td_step_reads_slot(step, input)) uses[step->slots[input]] |= left_out[i] ? READ : READ | NEEDED;
    }
    return td_plan_make(&pipeline->plan, (td_steps){pipeline->steps, pipeline->step_count, left_out},
                        pipeline->slot_count, chosen, TD_ALL_PASSES, arena, err);
}

td_status td_pipeline_narrow(td_pipeline *pipeline, const td_string *labels, size_t count, td_arena *arena,
                             td_error *err) {
    td_values chosen;
    TD_TRY(choose(pipeline, labels, count, &chosen, arena, err));
    if (chosen.count < pipeline->outputs.count) TD_TRY(plan_needed_steps(pipeline, chosen, arena, err));
    pipeline->outputs = pipeline->plan.outputs = chosen;
    return td_values_index(chosen, &pipeline->labels, arena, err);
}
