#include "core/job/execute.h"

#include "core/io/flat.h"
#include "core/op/registry.h"
#include "core/rows/inputs.h"

static td_status execute_op(td_job *job) {
    td_place op_place = td_place_key(NULL, "op");
    if (!job->op.bytes)
        return td_fail(job->err, TD_ERR_ARG, &op_place,
                       "the request has no \"op\" and no \"steps\"; GET /v1/ops lists the operators");
    if (job->exchange->op < 0) TD_TRY(td_op_find(job->op, &op_place, &job->exchange->op, job->err));
    return td_run_op(td_ops[job->exchange->op], td_values_in(&job->inputs), td_values_in(&job->args), &job->outputs,
                     job->arena, job->err);
}

static td_status execute_inline_pipeline(td_job *job) {
    job->exchange->has_steps = true;
    job->source.constants = td_values_in(&job->inputs);
    td_pipeline pipeline;
    TD_TRY(td_pipeline_compile(&pipeline, &job->source, job->arena, job->err));
    return td_pipeline_run(&pipeline, NULL, &job->outputs, NULL, job->arena, job->err);
}

static td_status execute_stored_pipeline(td_job *job) {
    const td_pipeline *pipeline = &job->stored->pipeline;
    TD_NEW(td_tensor, inputs, pipeline->variable_count, job->arena, job->err);
    TD_NEW(uint64_t, misses, pipeline->step_count, job->arena, job->err);
    job->misses = misses;
    TD_TRY(td_bind_declared_inputs(job, inputs));
    return td_pipeline_run(pipeline, inputs, &job->outputs, misses, job->arena, job->err);
}

static td_status refuse_field(const td_job *job, td_field field, const char *reason) {
    bool given = field == TD_FIELD_OP ? job->op.bytes != NULL : job->seen >> field & 1;
    if (!given) return TD_OK;
    return td_fail(job->err, TD_ERR_ARG, &(td_place){.key = td_str(td_field_names[field])},
                   "\"%s\" does not go with %s", td_field_names[field], reason);
}

td_status td_job_execute(td_job *job) {
    TD_TRY(td_join_ragged_inputs(job));
    if (!job->stored && !(job->seen >> TD_FIELD_STEPS & 1)) {
        TD_TRY(refuse_field(job, TD_FIELD_OUTPUTS, "a request that has no \"steps\""));
        return execute_op(job);
    }
    const char *kind = job->stored ? "a stored pipeline" : "\"steps\"";
    TD_TRY(refuse_field(job, TD_FIELD_OP, kind));
    const td_value *arg = td_values_in(&job->args).items;
    if (arg)
        return td_fail(job->err, TD_ERR_ARG, &arg->place, "a pipeline takes no args, but %s is given; its steps do",
                       td_quote(arg->name).text);
    if (!job->stored) return execute_inline_pipeline(job);
    TD_TRY(refuse_field(job, TD_FIELD_STEPS, kind));
    TD_TRY(refuse_field(job, TD_FIELD_OUTPUTS, kind));
    return execute_stored_pipeline(job);
}
