#include "core/job/kept_columns.h"

#include "core/io/json/tensor_write.h"
#include "core/io/values.h"
#include "core/rows/json/kept.h"

#include <inttypes.h>

static td_status keep_tensor(td_job *job, const td_value *value) {
    const td_place place = {&td_place_inputs, value->name};
    if (value->bare || value->nulls || value->times.kind)
        return td_fail(job->err, TD_ERR_ARG, &place, "%s cannot be kept in this form; send it as a JSON list",
                       td_place_text(&place).text);
    td_output out = {.arena = job->arena, .err = job->err, .spelling = job->spelling};
    td_string text;
    TD_TRY(td_json_write_data(&out, &value->tensor, false, value->name));
    TD_TRY(td_output_as_text(&out, &text));
    return td_keep_json_column(&job->inputs, td_json_open(text, job->arena, job->err), &place);
}

td_status td_keep_tensors(td_job *job) {
    const td_inputs *inputs = &job->inputs;
    td_values values = td_values_in(&inputs->values);
    for (size_t i = 0; !inputs->has_records && i < values.count; i++) {
        const td_value *value = &values.items[i];
        int64_t position = value->name.bytes ? td_kept_position(&inputs->options, value->name) : -1;
        if (position < 0) continue;
        const td_kept_list list = inputs->kept_lists ? inputs->kept_lists[position] : (td_kept_list){0};
        bool is_kept_as_written = list.text.bytes && !list.below.size;
        if (!is_kept_as_written) TD_TRY(keep_tensor(job, value));
    }
    return TD_OK;
}

typedef struct {
    const td_inputs *inputs;
    size_t position;
    int64_t rows;
} column;

static td_status visit_row(td_json *json, const td_place *place, void *context) {
    column *c = context;
    const td_inputs *inputs = c->inputs;
    if (c->rows < inputs->record_count) {
        td_kept_field *field =
            (td_kept_field *)inputs->kept_fields.bytes + (size_t)c->rows * inputs->options.kept_count + c->position;
        *field = (td_kept_field){0};
        TD_TRY(td_keep_json_value(*json, place, inputs->kept_lists[c->position].below, field));
    }
    c->rows++;
    return td_json_skip(json, NULL);
}

static td_status spread_column(const td_inputs *inputs, size_t position) {
    const td_kept_list list = inputs->kept_lists[position];
    td_place place = {&td_place_inputs, inputs->options.kept_names[position]};
    if (list.below.size) place.key.size -= list.below.size + strlen(".");
    td_json json = td_json_open(list.text, inputs->arena, inputs->err);
    column c = {inputs, position};
    TD_TRY(td_json_array(&json, &place, visit_row, &c));
    if (c.rows == inputs->record_count) return TD_OK;
    return td_fail(inputs->err, TD_ERR_SHAPE, &place,
                   "%s has %" PRId64 " values to keep, but there are %" PRId64 " records", td_place_text(&place).text,
                   c.rows, inputs->record_count);
}

td_status td_spread_kept_columns(td_inputs *inputs) {
    const td_read_options *options = &inputs->options;
    size_t size = td_size_mul((uint64_t)inputs->record_count, options->kept_count * sizeof(td_kept_field));
    if (!inputs->has_records && size && !td_buffer_grow(&inputs->kept_fields, size, inputs->arena, inputs->err))
        return td_failure(inputs->err);
    for (size_t i = 0; i < options->kept_count; i++) {
        if (inputs->kept_lists && inputs->kept_lists[i].text.bytes)
            TD_TRY(spread_column(inputs, i));
        else if (!inputs->has_records)
            return td_fail(inputs->err, TD_ERR_ARG, &td_place_inputs,
                           "there is no column %s to keep; send records, or name it among the inputs",
                           td_quote(options->kept_names[i]).text);
    }
    return TD_OK;
}
