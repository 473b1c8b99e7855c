#include "api/run/query.h"

#include "core/base/names.h"
#include "core/job/selection.h"

td_job td_job_of_path(td_exchange *exchange, td_error *err) {
    td_job job = td_job_start(exchange->stored, &exchange->arena, err);
    if (!exchange->stored) job.op_name = exchange->name;
    job.op = exchange->op;
    return job;
}

static td_status read_layout(td_job *job, td_string text, td_layout *layout) {
    static const char *const layouts[] = {
        [TD_LAYOUT_NESTED] = "nested", [TD_LAYOUT_FLAT] = "flat", [TD_LAYOUT_RECORDS] = "records", NULL};
    int found = td_name_index(text, layouts);
    if (found < 0)
        return td_fail(job->err, TD_ERR_ARG, NULL, "layout must be nested, flat or records, not %s",
                       td_quote(text).text);
    const td_stored *stored = job->inputs.stored;
    if (found == TD_LAYOUT_RECORDS && !(stored && stored->row_wise))
        return td_fail(job->err, TD_ERR_ARG, NULL,
                       "layout=records is only for a stored pipeline with \"row_wise\": true");
    *layout = (td_layout)found;
    return TD_OK;
}

static td_status read_errors(td_job *job, td_string text) {
    if (td_string_is(text, "skip")) return td_job_skip_bad_records(job);
    if (td_string_is(text, "raise")) return TD_OK;
    return td_fail(job->err, TD_ERR_ARG, NULL, "errors must be raise or skip, not %s", td_quote(text).text);
}

/* An option that has its `usual` value, or the `other`. */
static td_status read_choice(td_job *job, td_pair pair, const char *usual, const char *other, bool *is_other) {
    *is_other = td_string_is(pair.value, other);
    if (*is_other || td_string_is(pair.value, usual)) return TD_OK;
    return td_fail(job->err, TD_ERR_ARG, NULL, "%.*s must be %s or %s, not %s", (int)pair.key.size, pair.key.bytes,
                   usual, other, td_quote(pair.value).text);
}

td_status td_read_query(td_job *job, const td_request *request, td_layout *layout) {
    *layout = TD_LAYOUT_NESTED;
    bool has_layout = false, selects = false;
    td_buffer outputs = {0};
    for (size_t i = 0; i < request->query_count; i++) {
        td_pair pair = request->query[i];
        if (!pair.value.bytes) pair.value = td_str("");
        if (!pair.key.size && !pair.value.size) continue; /* a stray & */
        if (td_string_is(pair.key, "layout")) {
            if (has_layout) return td_fail(job->err, TD_ERR_ARG, NULL, "layout is given twice");
            has_layout = true;
            TD_TRY(read_layout(job, pair.value, layout));
        } else if (td_string_is(pair.key, "errors")) {
            TD_TRY(read_errors(job, pair.value));
        } else if (job->inputs.stored && td_string_is(pair.key, "keep")) { /* an operator may have such an arg */
            TD_TRY(td_job_keep(job, pair.value));
        } else if (td_string_is(pair.key, "outputs")) {
            selects = true;
            TD_TRY(td_list_outputs(job, pair.value, &outputs));
        } else if (td_string_is(pair.key, "int64")) {
            TD_TRY(read_choice(job, pair, "number", "string", &job->spelling.quotes_int64));
        } else if (td_string_is(pair.key, "nan")) {
            TD_TRY(read_choice(job, pair, "string", "null", &job->spelling.nulls_nonfinite));
        } else if (td_string_is(pair.key, "op") || td_string_is(pair.key, "args")) {
            TD_TRY(td_job_read_field_text(job, (td_field)td_name_index(pair.key, td_field_names), pair.value));
        } else {
            TD_TRY(td_job_add_text_arg(job, &(td_place){&td_place_args, pair.key, 0}, pair.value));
        }
    }
    return selects ? td_job_select_outputs(job, &outputs) : TD_OK;
}
