#include "core/describe/step_description.h"

#include "core/describe/writing.h"
#include "core/io/json/tensor_write.h"
#include "core/tensor/ragged.h"

enum { FIRST_ROWS = 100, WORK_PER_NAME = 64 };

/* An omitted input is left out. */
static void write_names(td_output *out, const char *key, td_references references) {
    td_write_key(out, key);
    td_output_text(out, "[");
    for (size_t i = 0, written = 0; i < references.count && td_document_charge(out, WORK_PER_NAME); i++) {
        if (!references.items[i].name.bytes) continue;
        if (written++) td_output_text(out, ",");
        td_json_write_string(out, references.items[i].name);
    }
    td_output_text(out, "]");
}

void td_write_steps(td_output *out, const td_pipeline *pipeline) {
    td_output_text(out, "{\"steps\":[");
    for (size_t i = 0; i < pipeline->step_count && out->status == TD_OK; i++) {
        const td_step_source *source = &pipeline->sources[i];
        td_output_text(out, i ? ",{\"op\":" : "{\"op\":");
        td_json_write_string(out, td_str(pipeline->steps[i].call.op->name));
        write_names(out, "inputs", source->inputs);
        write_names(out, "outputs", source->outputs);
        if (!td_hides_constants(&pipeline->secrecy) && source->written_args.bytes) {
            td_write_key(out, "args");
            td_document_write_verbatim(out, source->written_args);
        }
        td_output_text(out, "}");
    }
    td_output_text(out, "]}");
}

static void write_integer_member(td_output *out, const char *key, int64_t value) {
    td_write_key(out, key);
    td_output_integer(out, value);
}

/* `row` is negative for the first rows. */
static td_status write_value(td_output *out, td_value value, int64_t row) {
    td_write_named_start(out, value.name);
    if (value.tensor.rank > 0) {
        int64_t rows = td_row_count(&value.tensor), first = 0, end = rows < FIRST_ROWS ? rows : FIRST_ROWS;
        write_integer_member(out, "rows", rows);
        if (row >= 0) {
            write_integer_member(out, "row", row);
            first = row;
            end = row + 1;
        }
        TD_TRY(td_view_rows(&value.tensor, first, end, out->arena, out->err));
    }
    td_write_key(out, "tensor");
    TD_TRY(td_json_write_tensor(out, &value.tensor, false, value.name));
    td_output_text(out, "}");
    return TD_OK;
}

td_status td_write_step_values(td_output *out, const td_inspection *inspection, td_values values, int64_t row,
                               int64_t row_count) {
    td_output_text(out, "{\"values\":[");
    for (size_t i = 0; i < values.count; i++) {
        const td_tensor *tensor = &values.items[i].tensor;
        bool is_constant = !td_is_type(&inspection->prefix.outputs.items[i].tensor);
        bool has_row = !is_constant && tensor->rank > 0 && td_row_count(tensor) == row_count && row < row_count;
        if (i) td_output_text(out, ",");
        TD_TRY(write_value(out, values.items[i], has_row ? row : -1));
    }
    td_output_text(out, "],\"hidden\":[");
    for (size_t i = 0; i < inspection->hidden.count; i++) {
        if (i) td_output_text(out, ",");
        td_json_write_string(out, inspection->hidden.items[i].name);
    }
    td_output_text(out, "]}");
    return out->status;
}
