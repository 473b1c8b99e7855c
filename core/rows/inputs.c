#include "core/rows/inputs.h"

#include "core/rows/rows.h"

#include <inttypes.h>

static td_status bind_given(td_job *job, td_tensor *tensors) {
    td_values given = td_values_in(&job->inputs);
    TD_NEW(bool, seen, job->stored->input_count, job->arena, job->err);
    for (size_t i = 0; i < given.count; i++) {
        td_value *value = &given.items[i];
        const td_declaration *input;
        TD_TRY(td_find_declaration(job, &(td_place){&td_place_inputs, value->name, value->place.index}, &input));
        if (!input) continue;
        size_t position = (size_t)(input - job->stored->inputs);
        if (seen[position])
            return td_fail(job->err, TD_ERR_ARG, &value->place, "input %s is given twice%s", input->name.bytes,
                           job->has_records ? "; it can be in \"inputs\" or in the records, not both" : "");
        seen[position] = true;
        bool is_nan = td_dtype_in(input->type.dtype, TD_FLOATS) && !input->fallback.bytes && input->type.rank == 0;
        if (td_value_is_null(value) && !is_nan) continue;
        TD_TRY(td_declaration_apply(input, value, job->arena, job->err));
        tensors[position] = value->tensor;
    }
    return TD_OK;
}

/* How many rows a missing column has: as many as the records, or as every column that is given. */
static td_status count_rows(const td_job *job, const td_tensor *tensors, const td_declaration *missing, int64_t *rows) {
    *rows = job->has_records ? job->record_count : -1;
    for (size_t i = 0; i < job->stored->input_count && !job->has_records; i++) {
        const td_declaration *input = &job->stored->inputs[i];
        if (!tensors[i].data || !tensors[i].rank || !td_declares_rows(input)) continue;
        if (input->fallback.bytes && !input->fallback_is_row) continue; /* a parameter that happens to be a list */
        int64_t own = tensors[i].ragged ? tensors[i].batch : tensors[i].shape[0];
        if (*rows >= 0 && own != *rows)
            return td_fail(job->err, TD_ERR_SHAPE, &(td_place){&td_place_inputs, input->name, 0},
                           "%s has %" PRId64 " rows but the inputs before it have %" PRId64
                           ", so the missing %s cannot take its default",
                           input->name.bytes, own, *rows, missing->name.bytes);
        *rows = own;
    }
    if (*rows < 0) *rows = 1;
    return TD_OK;
}

td_status td_bind_declared_inputs(td_job *job, td_tensor *tensors) {
    TD_TRY(bind_given(job, tensors));
    int64_t rows = -1;
    for (size_t i = 0; i < job->stored->input_count; i++) {
        const td_declaration *input = &job->stored->inputs[i];
        if (tensors[i].data) continue;
        bool has_no_rows = job->has_records && job->record_count == 0 && td_declares_rows(input);
        if (!input->fallback.bytes && !has_no_rows)
            return td_fail(job->err, TD_ERR_ARG, &(td_place){&td_place_inputs, input->name, 0},
                           "pipeline %s needs the input %s, which is missing and has no default", job->stored->name,
                           input->name.bytes);
        if (rows < 0 && (input->fallback_is_row || job->has_records)) TD_TRY(count_rows(job, tensors, input, &rows));
        td_value value;
        TD_TRY(td_default_value(job, input, rows, &value));
        TD_TRY(td_declaration_apply(input, &value, job->arena, job->err));
        tensors[i] = value.tensor;
    }
    return TD_OK;
}
