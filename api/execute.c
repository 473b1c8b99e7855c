#include "api/execute.h"

#include "api/formats/flat.h"
#include "core/registry.h"
#include "core/step.h"

static td_status execute_op(td_job *job) {
    td_place op_place = td_place_key(NULL, "op");
    if (!job->op.bytes)
        return td_fail(job->err, TD_ERR_ARG, &op_place, "the request names no \"op\"; GET /v1/ops lists the operators");
    int position;
    TD_TRY(td_op_find(job->op, &op_place, &position, job->err));
    const td_op *op = td_ops[position];

    td_values inputs = td_values_in(&job->inputs);
    TD_NEW(td_operand, operands, inputs.count, job->arena, job->err);
    for (size_t i = 0; i < inputs.count; i++)
        operands[i] = (td_operand){inputs.items[i].name, &inputs.items[i], &inputs.items[i].place};
    td_invocation invocation = {op, operands, inputs.count, td_values_in(&job->args), td_op_output_count(op), NULL};
    td_step step;
    td_tensor results[TD_MAX_OUTPUTS];
    uint64_t misses;
    TD_TRY(td_step_bind(&step, &invocation, job->arena, job->err));
    TD_TRY(td_step_run(&step, NULL, results, &misses, job->arena, job->err));

    TD_NEW(td_value, outputs, invocation.output_count, job->arena, job->err);
    for (size_t i = 0; i < invocation.output_count; i++)
        outputs[i] = (td_value){.name = td_str(op->outputs[i].name), .tensor = results[i]};
    job->outputs = (td_values){outputs, invocation.output_count};
    return TD_OK;
}

td_status td_job_execute(td_job *job) {
    TD_TRY(td_join_ragged_inputs(job));
    return execute_op(job);
}
