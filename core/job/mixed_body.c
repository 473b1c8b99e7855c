#include "core/job/mixed_body.h"

#include "core/io/flat.h"
#include "core/job/json_body.h"
#include "core/rows/table.h"

td_status td_read_mixed_body(td_job *job, td_string json, bool is_table) {
    td_buffer tensors = job->inputs.values;
    td_values given = td_values_in(&tensors);
    for (size_t i = 0; i < given.count; i++) {
        td_value *value = &given.items[i];
        value->place = (td_place){&td_place_inputs, value->name, (int64_t)i};
        if (value->nulls && td_without_ragged_suffix(value->name).size != value->name.size)
            return td_fail(job->err, TD_ERR_VALUE, &value->place, "%s has a null", td_place_text(&value->place).text);
    }
    if (is_table) job->inputs.values = (td_buffer){0};
    job->json_escapes_bytes = job->inputs.stored;
    if (json.size) TD_TRY(td_read_json_body(job, json));
    if (!is_table) return TD_OK;
    TD_TRY(td_join_ragged_values(&tensors, job->arena, job->err));
    return td_read_typed_columns(&job->inputs, td_values_in(&tensors));
}
