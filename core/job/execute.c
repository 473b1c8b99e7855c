#include "core/job/execute.h"

#include "core/io/flat.h"
#include "core/job/fault_origin.h"
#include "core/job/kept_columns.h"
#include "core/job/row_wise.h"
#include "core/ops/registry.h"
#include "core/rows/match.h"
#include "core/stored/range.h"

/* {"inputs":[[1,2],[3,4]]} is two inputs, but its sender may have meant one matrix. That is likely where the items are
 * bare and alike, and more than the operator needs. */
static td_status explain_list_of_inputs(const td_op *op, td_values inputs, td_status status, td_error *err) {
    if (!td_is_refusal(status) || td_op_is_variadic(op)) return status;
    for (size_t i = 0; i < inputs.count; i++) {
        const td_value *value = &inputs.items[i];
        if (value->name.bytes || !value->bare || value->tensor.rank != inputs.items->tensor.rank) return status;
    }
    td_phrase named = {""};
    size_t needed = 0;
    for (const td_input_spec *input = op->inputs; input->name; input++)
        if (!(input->flags & TD_IN_OPTIONAL))
            named = td_phrase_of("%s%s\"%s\":...", named.text, needed++ ? "," : "", input->name);
    if (!needed || inputs.count <= needed) return status;
    return td_error_append(err, "; \"inputs\" was read as a list of %zu inputs, not as one tensor: use \"inputs\":{%s}",
                           inputs.count, named.text);
}

static td_status execute_op(td_job *job, td_result *result) {
    td_place op_place = td_place_key(NULL, "op");
    if (!job->op_name.bytes) {
        td_error_set(job->err, TD_ERR_ARG, &op_place,
                     "the request has no \"op\" and no \"steps\"; the manual lists the operators");
        return td_error_advise(job->err, TD_LIST_OPERATORS);
    }
    if (job->op < 0) TD_TRY(td_op_find(job->op_name, &op_place, &job->op, job->err));
    const td_op *op = td_ops[job->op];
    td_values inputs = td_values_in(&job->inputs.values);
    td_status status = td_run_op(op, inputs, td_values_in(&job->args), &result->outputs, job->arena, job->err);
    return explain_list_of_inputs(op, inputs, status, job->err);
}

static td_status execute_inline_pipeline(td_job *job, td_result *result) {
    td_buffer *values = &job->inputs.values; /* it runs once, so its inputs are constants too */
    if (job->constants.size)
        TD_TRY(td_buffer_append(values, job->constants.bytes, job->constants.size, job->arena, job->err));
    job->source.constants = td_values_in(values);
    td_pipeline pipeline;
    TD_TRY(td_pipeline_compile(&pipeline, &job->source, job->arena, job->err));
    return td_pipeline_run(&pipeline, NULL, &result->outputs, NULL, job->arena, job->err);
}

static td_status execute_stored_pipeline(td_job *job, td_result *result) {
    const td_pipeline *pipeline = &job->inputs.stored->pipeline;
    TD_NEW(td_tensor, inputs, pipeline->variable_count, job->arena, job->err);
    TD_NEW(uint64_t, misses, pipeline->miss_counters.count, job->arena, job->err);
    result->misses = misses;
    result->inputs = inputs;
    if (result->kept.count) TD_TRY(td_keep_tensors(job));
    TD_TRY(td_inputs_match(&job->inputs, inputs));
    if (result->kept.count) TD_TRY(td_spread_kept_columns(&job->inputs));
    result->kept.fields = (const td_kept_field *)job->inputs.kept_fields.bytes;
    result->kept.batches = job->inputs.kept_batches;
    result->record_count = job->inputs.record_count;
    if (job->prefix) {
        result->record_count = pipeline->variable_count && inputs[0].rank ? td_row_count(inputs) : 0;
        return td_pipeline_run(job->prefix, inputs, &result->outputs, NULL, job->arena, job->err);
    }
    if (job->inputs.stored->row_wise) return td_run_row_wise(&job->inputs, inputs, result);
    return td_name_fault_origin(&job->inputs,
                                td_pipeline_run(pipeline, inputs, &result->outputs, misses, job->arena, job->err));
}

static td_status refuse_field(const td_job *job, td_field field, const char *reason) {
    bool given = field == TD_FIELD_OP ? job->op_name.bytes != NULL : td_json_has_key(job->fields, field);
    if (!given) return TD_OK;
    return td_fail(job->err, TD_ERR_ARG, &(td_place){.key = td_str(td_field_names[field])},
                   "\"%s\" does not go with %s", td_field_names[field], reason);
}

td_status td_job_foresee(td_job *job, size_t body_size) {
    enum { LARGE_BODY = 8 << 10 }; /* a smaller one's work is mostly not by the byte */
    if (!job->inputs.stored || body_size < LARGE_BODY) return TD_OK;
    job->foreseen_bytes = body_size;
    uint64_t work_per_byte = atomic_load_explicit(job->inputs.stored->work_per_byte, memory_order_relaxed);
    return td_work_foresee(&job->arena->work, td_size_mul(body_size, work_per_byte), job->err);
}

td_status td_job_execute(td_job *job, td_result *result) {
    const td_read_options *options = &job->inputs.options;
    *result = (td_result){.id = job->id,
                          .lists_rejections = options->skips_bad_records,
                          .kept = {options->kept_names, options->kept_count},
                          .spelling = job->spelling};
    TD_TRY(td_join_ragged_values(&job->inputs.values, job->arena, job->err));
    if (!job->inputs.stored && !td_job_has_steps(job)) {
        TD_TRY(refuse_field(job, TD_FIELD_OUTPUTS, "a request that has no \"steps\""));
        TD_TRY(refuse_field(job, TD_FIELD_CONSTANTS, "a request that has no \"steps\""));
        return execute_op(job, result);
    }
    const char *kind = job->inputs.stored ? "a stored pipeline" : "\"steps\"";
    TD_TRY(refuse_field(job, TD_FIELD_OP, kind));
    const td_value *arg = td_values_in(&job->args).items;
    if (arg)
        return td_fail(job->err, TD_ERR_ARG, &arg->place, "a pipeline takes no args, but %s is given; its steps do",
                       td_quote(arg->name).text);
    if (!job->inputs.stored) return execute_inline_pipeline(job, result);
    TD_TRY(refuse_field(job, TD_FIELD_STEPS, kind));
    TD_TRY(refuse_field(job, TD_FIELD_OUTPUTS, kind));
    TD_TRY(refuse_field(job, TD_FIELD_CONSTANTS, kind));
    return execute_stored_pipeline(job, result);
}

/* A pipeline whose inputs have no rows takes one record a request. */
static int64_t count_records(const td_stored *stored, const td_result *result) {
    if (stored->row_wise) return result->record_count;
    for (size_t i = 0; i < stored->input_count; i++)
        if (td_declares_rows(&stored->inputs[i]) && result->inputs[i].rank) return td_row_count(&result->inputs[i]);
    return 1;
}

static void add(atomic_uint_least64_t *counter, uint64_t amount) {
    if (amount) atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

void td_job_count(const td_job *job, const td_result *result) {
    const td_stored *stored = job->inputs.stored;
    if (!stored) return;
    if (job->foreseen_bytes)
        atomic_store_explicit(stored->work_per_byte, job->arena->work.charged / job->foreseen_bytes + 1,
                              memory_order_relaxed);
    add(stored->records, (uint64_t)count_records(stored, result));
    for (size_t i = 0; i < stored->pipeline.miss_counters.count; i++) add(&stored->misses[i], result->misses[i]);
    for (size_t i = 0; i < stored->input_count; i++) {
        const td_range *range = &stored->inputs[i].range;
        if (range->bounds) add(&stored->out_of_range[i], td_count_out_of_range(range, &result->inputs[i]));
        if (job->inputs.defaults) add(&stored->defaults_used[i], job->inputs.defaults[i].count);
    }
}
