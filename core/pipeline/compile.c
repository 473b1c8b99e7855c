#include "core/pipeline/pipeline.h"

#include "core/base/names.h"
#include "core/ops/registry.h"
#include "core/pipeline/fold.h"

typedef struct {
    const td_pipeline_source *source;
    td_pipeline *pipeline;
    td_values values; /* a slot for each variable, constant and step output, in that order */
    td_index names;
    size_t defined; /* slots that the next step can read */
    td_folds folds;
    size_t *last_use; /* see fold.h */
    td_arena *arena;
    td_error *err;
} compiler;

static td_status add_value(compiler *c, td_value value) {
    if (!value.name.bytes)
        return td_fail(c->err, TD_ERR_ARG, &value.place, "%s needs a name: a pipeline's inputs are an object",
                       td_place_text(&value.place).text);
    if (!td_is_identifier(value.name))
        return td_fail(c->err, TD_ERR_ARG, &value.place,
                       "%s: the name %s must be letters, digits and _, and not start with a digit",
                       td_place_text(&value.place).text, td_quote(value.name).text);
    value.slot = c->values.count;
    c->values.items[c->values.count++] = value;
    return TD_OK;
}

static td_status name_slots(compiler *c) {
    const td_pipeline_source *source = c->source;
    c->defined = source->variables.count + source->constants.count;
    size_t count = c->defined;
    for (size_t i = 0; i < source->step_count; i++) count += source->steps[i].outputs.count;
    TD_NEW(td_value, values, count, c->arena, c->err);
    c->values.items = values;
    for (size_t i = 0; i < source->variables.count; i++) TD_TRY(add_value(c, source->variables.items[i]));
    for (size_t i = 0; i < source->constants.count; i++) TD_TRY(add_value(c, source->constants.items[i]));
    for (size_t i = 0; i < source->step_count; i++)
        for (size_t j = 0; j < source->steps[i].outputs.count; j++) {
            const td_reference *output = &source->steps[i].outputs.items[j];
            TD_TRY(add_value(c, (td_value){.name = output->name, .place = output->place}));
        }
    return td_values_index(c->values, &c->names, c->arena, c->err);
}

static void note_uses(compiler *c, td_references references, size_t user) {
    for (size_t i = 0; i < references.count; i++) {
        td_string name = references.items[i].name;
        int64_t slot = name.bytes ? td_index_find(&c->names, name) : -1;
        if (slot >= 0) c->last_use[slot] = user;
    }
}

/* Folding is no pass, since binding a step needs the values of the folded steps before it. So the last uses, at which
 * folded results are released, come from the names. A wrong name is reported later. */
static td_status start_folds(compiler *c) {
    TD_NEW(size_t, last_use, c->values.count, c->arena, c->err);
    c->last_use = last_use;
    for (size_t i = 0; i < c->source->step_count; i++) {
        note_uses(c, c->source->steps[i].inputs, i);
        note_uses(c, c->source->steps[i].outputs, i);
    }
    note_uses(c, c->source->outputs, SIZE_MAX);
    return td_folds_start(&c->folds, c->values.count, c->source->fold_memory, c->arena, c->err);
}

static td_status resolve(compiler *c, const td_reference *reference, td_value **value) {
    int64_t slot = td_index_find(&c->names, reference->name);
    if (slot >= 0 && (size_t)slot < c->defined) {
        *value = &c->values.items[slot];
        return TD_OK;
    }
    if (slot >= 0)
        return td_fail(c->err, TD_ERR_ARG, &reference->place,
                       TD_PLAIN " is used before " TD_PLAIN " makes it; steps run in order",
                       td_quote(reference->name).text, td_place_text(&c->values.items[slot].place).text);
    td_hint hint = {.typed = reference->name};
    for (size_t i = 0; i < c->defined; i++) td_hint_offer(&hint, c->values.items[i].name);
    return td_fail(c->err, TD_ERR_ARG, &reference->place,
                   TD_PLAIN ": no input, constant or earlier step is named " TD_PLAIN TD_PLAIN,
                   td_place_text(&reference->place).text, td_quote(reference->name).text, td_hint_text(&hint).text);
}

static td_status compile_step(compiler *c, size_t number, const td_op *op) {
    const td_step_source *source = &c->source->steps[number];
    size_t count = source->outputs.count, most = td_op_output_count(op);
    if (count == 0 || count > most)
        return td_fail(c->err, TD_ERR_ARG, &(td_place){source->place, td_str("outputs"), 0},
                       "outputs has %zu names, but needs %s%zu", count, most > 1 ? "1 to " : "", most);
    TD_NEW(td_given_input, inputs, source->inputs.count, c->arena, c->err);
    for (size_t i = 0; i < source->inputs.count; i++) {
        const td_reference *input = &source->inputs.items[i];
        inputs[i] = (td_given_input){.name = input->place.key, .place = &input->place};
        if (input->name.bytes) TD_TRY(resolve(c, input, &inputs[i].value));
    }
    td_step *step = &c->pipeline->steps[number];
    td_given given = {inputs, source->inputs.count, source->args, count, source->place};
    TD_TRY(td_step_bind(step, op, &given, c->arena, c->err));

    step->first_slot = c->defined;
    if (c->source->fold_memory) TD_TRY(td_folds_offer(&c->folds, step, number, c->last_use));
    for (size_t i = 0; i < count; i++, c->defined++) {
        td_value *output = &c->values.items[c->defined];
        output->tensor = step->folded ? c->folds.runner.tensors[c->defined] : step->call.out[i];
        output->has_inferred_integers = td_step_gives_inferred_integers(step, i);
    }
    return TD_OK;
}

static td_status find_op(compiler *c, const td_step_source *source, const td_op **op) {
    for (const td_op *const *own = c->source->own_ops; own && *own; own++) {
        *op = *own;
        if (td_name_matches(source->op, (*own)->name)) return TD_OK;
    }
    int position;
    TD_TRY(td_op_find(source->op, &(td_place){source->place, td_str("op"), 0}, &position, c->err));
    *op = td_ops[position];
    return TD_OK;
}

static td_status compile_steps(compiler *c) {
    for (size_t i = 0; i < c->source->step_count; i++) {
        const td_op *op;
        if (find_op(c, &c->source->steps[i], &op) != TD_OK) return td_error_in_step(c->err, i, NULL);
        if (compile_step(c, i, op) != TD_OK) return td_error_in_step(c->err, i, op->name);
    }
    return TD_OK;
}

static td_status check_label(const td_value *output, td_error *err) {
    td_string label = output->name;
    if (label.size <= TD_LONGEST_LABEL && td_is_utf8(label) && !memchr(label.bytes, '\0', label.size)) return TD_OK;
    return td_fail(err, TD_ERR_ARG, &output->place, "the label %s must be UTF-8 of at most %d bytes, with no NUL",
                   td_quote(label).text, TD_LONGEST_LABEL);
}

/* The formats that have only dense tensors give a ragged output as NAME and NAME.lengths. */
static td_status check_not_lengths(const td_value *output, const td_index *labels, td_error *err) {
    const size_t suffix = strlen(".lengths");
    if (output->name.size < suffix) return TD_OK;
    td_string owner = {output->name.bytes, output->name.size - suffix};
    if (memcmp(owner.bytes + owner.size, ".lengths", suffix) != 0 || td_index_find(labels, owner) < 0) return TD_OK;
    return td_fail(err, TD_ERR_ARG, &output->place, "the label %s would pass for the lengths of %s; change one of them",
                   td_quote(output->name).text, td_quote(owner).text);
}

static td_status compile_outputs(compiler *c) {
    td_references names = c->source->outputs;
    if (!names.count)
        return td_fail(c->err, TD_ERR_ARG, &(td_place){.key = td_str("outputs")},
                       "a pipeline needs \"outputs\": the names of the values to return");
    TD_NEW(td_value, outputs, names.count, c->arena, c->err);
    for (size_t i = 0; i < names.count; i++) {
        td_value *value;
        TD_TRY(resolve(c, &names.items[i], &value));
        outputs[i] = (td_value){.name = value->name, .place = names.items[i].place, .slot = value->slot};
        if (outputs[i].place.key.bytes) {
            outputs[i].name = outputs[i].place.key;
            TD_TRY(check_label(&outputs[i], c->err));
        }
        TD_TRY(td_value_settle(value, TD_ANY, &outputs[i].tensor, c->arena, c->err));
    }
    c->pipeline->outputs = (td_values){outputs, names.count};
    TD_TRY(td_values_index(c->pipeline->outputs, &c->pipeline->labels, c->arena, c->err));
    for (size_t i = 0; i < names.count; i++) TD_TRY(check_not_lengths(&outputs[i], &c->pipeline->labels, c->err));
    return TD_OK;
}

td_status td_pipeline_compile(td_pipeline *pipeline, const td_pipeline_source *source, td_arena *arena, td_error *err) {
    compiler c = {.source = source, .pipeline = pipeline, .arena = arena, .err = err};
    TD_TRY(name_slots(&c));
    TD_NEW(td_step, steps, source->step_count, arena, err);
    *pipeline = (td_pipeline){steps, source->step_count, source->variables.count, c.values.count};
    if (source->fold_memory) TD_TRY(start_folds(&c));
    TD_TRY(compile_steps(&c));
    TD_TRY(compile_outputs(&c));
    /* Only reading a bare value checks it. */
    td_tensor unused;
    for (size_t i = 0; i < c.values.count; i++)
        if (c.values.items[i].bare && !c.values.items[i].readings)
            TD_TRY(td_value_settle(&c.values.items[i], TD_ANY, &unused, arena, err));
    pipeline->sources = source->steps;
    pipeline->values = c.values;
    pipeline->names = c.names;
    td_steps bound = {steps, source->step_count};
    if (source->row_wise)
        TD_TRY(td_prove_row_wise(&pipeline->open_proof, bound, pipeline->variable_count, pipeline->slot_count,
                                 pipeline->outputs, arena, err));
    return td_plan_make(&pipeline->plan, bound, pipeline->slot_count, pipeline->outputs, TD_ALL_PASSES, arena, err);
}
