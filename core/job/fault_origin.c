#include "core/job/fault_origin.h"

#include "core/rows/records.h"

td_status td_name_fault_origin(const td_inputs *inputs, td_status status) {
    td_error *err = inputs->err;
    if (!td_is_refusal(status) || err->step < 0) return status;
    const td_pipeline *pipeline = &inputs->stored->pipeline;
    int64_t position = td_origin_of_fault(pipeline->origins, &pipeline->steps[err->step], err);
    if (position < 0) return status;
    const td_declaration *input = &inputs->stored->inputs[position];
    td_phrase name = inputs->has_records ? td_field_name(&input->path) : td_excerpt(input->name);
    return td_error_append(err, "; it comes from " TD_PLAIN, name.text);
}
