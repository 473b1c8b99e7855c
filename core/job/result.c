#include "core/job/result.h"

#include "core/describe/failure.h"
#include "core/io/binary/npy.h"
#include "core/io/binary/safetensors.h"
#include "core/io/flat.h"
#include "core/io/json/tensor_write.h"

void td_write_result_id(td_output *out, const td_result *result) {
    if (!result->id.bytes) return;
    td_output_text(out, "\"id\":");
    td_output_refer(out, result->id.bytes, result->id.size);
    td_output_text(out, ",");
}

static void write_fact(td_output *out, const char *lead, int64_t number) {
    if (number < 0) return;
    td_output_text(out, lead);
    td_output_integer(out, number);
}

/* As an error's body is. */
static void write_rejection(td_output *out, const td_rejection *rejection) {
    write_fact(out, "{\"record\":", rejection->record);
    td_output_text(out, ",\"error\":");
    td_json_write_string(out, rejection->message);
    td_output_text(out, ",\"code\":");
    td_json_write_string(out, td_str(td_failure_name(rejection->code)));
    td_output_text(out, ",\"at\":");
    td_json_write_string(out, rejection->at);
    write_fact(out, ",\"step\":", rejection->step);
    write_fact(out, ",\"line\":", rejection->line);
    td_output_text(out, "}");
}

void td_write_rejections(td_output *out, td_rejections rejections) {
    td_output_text(out, "[");
    for (size_t i = 0; i < rejections.count; i++) {
        if (i) td_output_text(out, ",");
        write_rejection(out, &rejections.items[i]);
    }
    td_output_text(out, "]");
}

typedef struct {
    td_rejections all;
    size_t written;
} rejection_cursor;

/* A bad record keeps its place among the others. */
static void write_rejections_before(void *context, td_output *out, int64_t row) {
    rejection_cursor *cursor = context;
    for (; cursor->written < cursor->all.count; cursor->written++) {
        const td_rejection *next = &cursor->all.items[cursor->written];
        if (next->record - (int64_t)cursor->written > row) return;
        td_output_text(out, "{\"error\":");
        write_rejection(out, next);
        td_output_text(out, "},");
    }
}

static td_status check_no_output_is_error(const td_result *result, td_error *err) {
    for (size_t i = 0; result->lists_rejections && i < result->outputs.count; i++)
        if (td_string_is(result->outputs.items[i].name, "error"))
            return td_fail(
                err, TD_ERR_UNWRITABLE, NULL,
                "the output \"error\" would pass for a bad record's; rename it, or leave out layout=records");
    return TD_OK;
}

td_status td_write_json_result(td_output *out, const td_result *result, td_layout layout) {
    td_output_text(out, "{");
    td_write_result_id(out, result);
    if (layout == TD_LAYOUT_RECORDS) {
        TD_TRY(check_no_output_is_error(result, out->err));
        td_output_text(out, "\"records\":");
        td_json_interleaver rejected = {write_rejections_before, &(rejection_cursor){result->rejections}};
        TD_TRY(td_json_write_records(out, result->outputs, result->record_count, rejected));
        td_output_text(out, "}\n");
        return TD_OK;
    }
    td_output_text(out, "\"outputs\":{");
    for (size_t i = 0; i < result->outputs.count; i++) {
        const td_value *output = &result->outputs.items[i];
        if (i) td_output_text(out, ",");
        td_json_write_string(out, output->name);
        td_output_text(out, ":");
        TD_TRY(td_json_write_tensor(out, &output->tensor, layout == TD_LAYOUT_FLAT, output->name));
    }
    td_output_text(out, "}");
    if (result->lists_rejections) {
        td_output_text(out, ",\"rejected\":");
        td_write_rejections(out, result->rejections);
    }
    td_output_text(out, "}\n");
    return TD_OK;
}

td_status td_write_npy_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    td_values outputs = result->outputs;
    if (outputs.count == 1 && !outputs.items->tensor.ragged) return td_npy_write(out, &outputs.items->tensor);
    td_phrase fault = outputs.count == 1 ? td_phrase_of("is ragged") : td_phrase_of("has %zu outputs", outputs.count);
    td_error_set(out->err, TD_ERR_UNWRITABLE, NULL, ".npy holds one dense tensor, but the result %s", fault.text);
    return td_error_advise(out->err, TD_ASK_FOR_NAMED_TENSORS);
}

td_status td_write_safetensors_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    td_values outputs = result->outputs;
    TD_TRY(td_split_ragged_values(&outputs, out->arena, out->err));
    return td_safetensors_write(out, outputs, result->id);
}
