#include "api/oip/signature.h"

#include "api/run/query.h"
#include "core/job/execute.h"
#include "core/job/json_body.h"
#include "core/ops/registry.h"

static td_status add_tensor(td_job *job, td_buffer *list, td_model_tensor entry, bool sizes_known) {
    if (entry.type.rank == TD_UNKNOWN_RANK) {
        entry.type.rank = 1;
        sizes_known = false;
    }
    for (int axis = 0; axis < entry.type.rank && !sizes_known; axis++) entry.type.shape[axis] = -1;
    if (!sizes_known) entry.type.batch = -1;
    return td_buffer_append(list, &entry, sizeof entry, job->arena, job->err);
}

static td_status add_outputs(td_job *job, td_values outputs, td_signature *signature) {
    for (const td_value *output = outputs.items; output < outputs.items + outputs.count; output++)
        TD_TRY(
            add_tensor(job, &signature->outputs, (td_model_tensor){output->name, output->tensor}, job->inputs.stored));
    return TD_OK;
}

static const td_tensor *type_in(td_values values, td_string name) {
    for (size_t i = 0; i < values.count; i++)
        if (td_string_equal(values.items[i].name, name) && values.items[i].readings)
            return &values.items[i].readings->tensor;
    return NULL;
}

static td_status add_op_inputs(td_job *job, const td_op *op, td_signature *signature) {
    td_values given = td_values_in(&job->inputs.values);
    for (size_t i = 0; i < (td_op_is_variadic(op) ? given.count : td_op_input_count(op)); i++) {
        const td_input_spec *spec = td_op_input(op, i);
        td_model_tensor entry = {td_op_is_variadic(op) ? given.items[i].name : td_str(spec->name)};
        const td_tensor *type = type_in(given, entry.name);
        if (!type) type = type_in(td_values_in(&job->args), entry.name);
        td_tensor usual = {.dtype = td_dtype_in(TD_FLOAT64, spec->dtypes) ? TD_FLOAT64 : TD_INT64, .rank = 1};
        entry.type = type ? *type : usual;
        entry.optional = i > 0 || spec->flags & TD_IN_OPTIONAL; /* any but the first may come as a parameter */
        TD_TRY(add_tensor(job, &signature->inputs, entry, false));
    }
    return TD_OK;
}

td_status td_signature_of(td_exchange *exchange, td_signature *signature, td_error *err) {
    *signature = (td_signature){0};
    td_job job = td_job_of_path(exchange, err);
    const td_stored *stored = exchange->stored;
    if (stored) {
        for (size_t i = 0; i < stored->input_count; i++) {
            const td_declaration *input = &stored->inputs[i];
            TD_TRY(add_tensor(&job, &signature->inputs,
                              (td_model_tensor){input->name, input->type, input->presence == TD_OPTIONAL}, true));
        }
        return add_outputs(&job, stored->pipeline.outputs, signature);
    }
    const td_op *op = td_ops[exchange->op];
    td_result result;
    TD_TRY(td_read_json_body(&job, td_str(op->example)));
    TD_TRY(td_job_execute(&job, &result));
    TD_TRY(add_op_inputs(&job, op, signature));
    return add_outputs(&job, result.outputs, signature);
}
