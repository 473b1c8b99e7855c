#include "core/job/mixed_body.h"

#include "core/io/flat.h"
#include "core/job/first_fault.h"
#include "core/job/json_body.h"
#include "core/rows/table.h"

/* The job's values so far are the table's typed columns, and `json` has the others. */
static td_status read_table(td_job *job, td_string json) {
    td_buffer tensors = job->inputs.values;
    job->inputs.values = (td_buffer){0};
    if (json.size) TD_TRY(td_read_json_body(job, json));
    TD_TRY(td_join_ragged_values(&tensors, job->arena, job->err));
    return td_read_typed_columns(&job->inputs, td_values_in(&tensors));
}

td_status td_read_mixed_body(td_job *job, td_string json, bool is_table) {
    td_values given = td_values_in(&job->inputs.values);
    for (size_t i = 0; i < given.count; i++) {
        td_value *value = &given.items[i];
        value->place = (td_place){&td_place_inputs, value->name, (int64_t)i};
        if (value->nulls && td_without_ragged_suffix(value->name).size != value->name.size)
            return td_fail(job->err, TD_ERR_VALUE, &value->place, "%s has a null", td_place_text(&value->place).text);
    }
    job->json_escapes_bytes = job->inputs.stored;
    if (!is_table) return json.size ? td_read_json_body(job, json) : TD_OK;
    td_job unread = *job;
    td_status status = read_table(job, json);
    return status == TD_OK ? TD_OK : td_blame_first_unreadable(&unread, read_table, json, status);
}
