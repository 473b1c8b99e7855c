#include "core/describe/failure.h"
#include "core/io/json/tensor_write.h"
#include "core/reply/record_walk.h"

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

static void write_kept_members(td_output *out, const td_kept_fields *kept, int64_t record) {
    for (size_t i = 0; i < kept->count; i++) {
        td_kept_field field = td_kept_at(kept, record, i);
        td_json_write_string(out, kept->names[i]);
        td_output_text(out, ":");
        if (field.text.bytes && !field.is_json)
            td_json_write_string(out, field.text);
        else
            td_json_write_strictly(out, field.text.bytes ? field.text : td_str("null"));
        td_output_text(out, ",");
        if (out->status == TD_OK)
            out->status = td_work_progress(&out->arena->work,
                                           TD_REPLY_RECORD_NS + kept->names[i].size + field.text.size, out->err);
    }
}

/* An object for each record, with `ending` after it. */
static td_status write_objects(td_output *out, const td_result *result, char ending) {
    TD_TRY(td_check_no_output_is_error(result, out->err));
    td_row_writer *outputs;
    TD_TRY(td_member_writers_start(&outputs, out, result->outputs));
    for (td_record_walk walk = {result}; walk.record < td_reply_record_count(result); walk.record++) {
        const td_rejection *rejection = td_take_rejection(&walk);
        td_output_text(out, "{");
        write_kept_members(out, &result->kept, walk.record);
        if (rejection) {
            td_output_text(out, "\"error\":");
            write_rejection(out, rejection);
        } else {
            TD_TRY(td_write_next_members(outputs, result->outputs.count));
        }
        TD_TRY(out->status);
        if (out->at[-1] == ',') out->at--;
        td_output_copy(out, (const char[]){'}', ending}, 2);
        TD_TRY(td_work_progress(&out->arena->work, TD_REPLY_RECORD_NS, out->err));
    }
    return out->status;
}

static td_status write_json_records(td_output *out, const td_result *result) {
    td_output_text(out, "[");
    TD_TRY(write_objects(out, result, ','));
    if (out->at[-1] == ',') out->at--;
    td_output_text(out, "]");
    return out->status;
}

td_status td_write_json_lines_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    out->spelling = result->spelling;
    return write_objects(out, result, '\n');
}

td_status td_write_json_result(td_output *out, const td_result *result, td_layout layout) {
    out->spelling = result->spelling;
    td_output_text(out, "{");
    td_write_result_id(out, result);
    if (layout == TD_LAYOUT_RECORDS) {
        td_output_text(out, "\"records\":");
        TD_TRY(write_json_records(out, result));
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
