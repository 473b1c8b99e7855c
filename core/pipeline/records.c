#include "core/pipeline/records.h"

#include "core/op/sizes.h"

#include <inttypes.h>

td_status td_check_step_keeps_records(td_step *step) {
    td_call *call = &step->call;
    if (step->constant) return TD_OK;
    if (call->op->check_rows) TD_TRY(call->op->check_rows(call));
    for (size_t i = 0; i < call->output_count; i++)
        if (td_record_axes(&call->out[i]) > 1)
            return td_fail(call->err, TD_ERR_SHAPE, call->place,
                           "it pairs each record with every other, as two axes of its result count them; line the "
                           "inputs' records up on axis 0, or remove \"row_wise\"");
    return TD_OK;
}

/* Empty if the type may have a row for each record. */
static td_phrase fault_of(const td_tensor *type) {
    if (type->rank == 0) return td_phrase_of("is a single value");
    int64_t rows = td_row_count(type);
    if (rows == TD_RECORDS) return (td_phrase){""};
    if (td_record_axes(type)) return td_phrase_of("has the records on another axis than 0");
    if (td_size_is_fixed(rows)) return td_phrase_of("always has %" PRId64 " row%s", rows, rows == 1 ? "" : "s");
    return td_phrase_of("%s", rows == TD_NOT_RECORDS ? "has another number of rows" : "");
}

td_status td_check_output_has_records(td_value *output, td_error *err) {
    td_tensor *type = &output->tensor;
    td_phrase fault = fault_of(type);
    if (*fault.text)
        return td_fail(err, TD_ERR_SHAPE, &output->place,
                       "output %s needs a row for each record, but %s; keep the records on axis 0, or remove "
                       "\"row_wise\"",
                       td_quote(output->name).text, fault.text);
    for (int axis = 0; axis < TD_MAX_RANK; axis++)
        if (!td_size_is_fixed(type->shape[axis])) type->shape[axis] = TD_UNKNOWN_SIZE;
    if (!td_size_is_fixed(type->batch)) type->batch = TD_UNKNOWN_SIZE;
    return TD_OK;
}
