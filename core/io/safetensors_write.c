#include "core/io/safetensors.h"

#include "api/run/codecs.h"
#include "core/base/names.h"
#include "core/io/flat.h"
#include "core/io/json/tensor_write.h"

enum { WORK_PER_METADATA_KEY = 1 << 10 };

static td_status visit_metadata(td_json *json, const td_place *place, void *context) {
    td_job *job = context;
    /* A key that is passed over allocates nothing, so only this lets the deadline stop millions of them. */
    TD_TRY(td_work_charge(&job->arena->work, WORK_PER_METADATA_KEY, job->err));
    /* Libraries add keys of their own, such as "format", so only a near miss of "args" is an error. */
    if (td_name_index(place->key, td_field_names) < 0) {
        td_hint hint = td_hint_among(place->key, td_field_names);
        bool near_miss = td_hint_is_close(&hint) && td_string_is(hint.nearest, "args");
        if (hint.distance && !near_miss) return td_json_skip(json, NULL);
    }
    int field;
    td_string text;
    TD_TRY(td_json_key(place, td_field_names, &job->seen, &field, job->err));
    TD_TRY(td_json_string(json, place, &text));
    return td_job_read_field_text(job, (td_field)field, text);
}

static td_status safetensors_decode(td_job *job) {
    return td_safetensors_read(job->body, &td_place_inputs, &job->inputs, visit_metadata, job, job->arena, job->err);
}

static td_status check_expressible(const td_value *output, td_error *err) {
    if (output->tensor.dtype == TD_STRING)
        return td_fail(err, TD_ERR_NOT_ACCEPTABLE, NULL,
                       "output %s holds strings, which safetensors cannot; send Accept: application/json",
                       td_quote(output->name).text);
    if (td_string_is(output->name, "__metadata__"))
        return td_fail(err, TD_ERR_NOT_ACCEPTABLE, NULL, "safetensors cannot hold an output named __metadata__");
    return TD_OK;
}

/* Widest elements first, as the reference library has them, so that every tensor is aligned. */
static td_status order_outputs(td_job *job) {
    TD_NEW(td_value, ordered, job->outputs.count, job->arena, job->err);
    size_t count = 0;
    for (size_t i = 0; i < job->outputs.count; i++) TD_TRY(check_expressible(&job->outputs.items[i], job->err));
    for (size_t width = 8; width > 0; width /= 2)
        for (size_t i = 0; i < job->outputs.count; i++)
            if (td_dtype_size(job->outputs.items[i].tensor.dtype) == width) ordered[count++] = job->outputs.items[i];
    job->outputs.items = ordered;
    return TD_OK;
}

static void write_header(const td_job *job, td_output *out) {
    td_output_text(out, "{");
    if (job->id.bytes) {
        const char *quote = *job->id.bytes == '"' ? "" : "\""; /* metadata holds only strings */
        td_output_text(out, "\"__metadata__\":{\"id\":");
        td_output_text(out, quote);
        td_output_refer(out, job->id.bytes, job->id.size);
        td_output_text(out, quote);
        td_output_text(out, "}");
    }
    int64_t offsets[2] = {0};
    for (size_t i = 0; i < job->outputs.count; i++) {
        const td_tensor *tensor = &job->outputs.items[i].tensor;
        offsets[0] = offsets[1];
        offsets[1] += (int64_t)td_tensor_bytes(tensor);
        if (i || job->id.bytes) td_output_text(out, ",");
        td_json_write_string(out, job->outputs.items[i].name);
        td_output_text(out, ":{\"dtype\":\"");
        td_output_text(out, td_dtypes[tensor->dtype].safetensors_name);
        td_output_text(out, "\",\"shape\":");
        td_output_integers(out, tensor->shape, (size_t)tensor->rank);
        td_output_text(out, ",\"data_offsets\":");
        td_output_integers(out, offsets, 2);
        td_output_text(out, "}");
    }
    td_output_text(out, "}");
    td_output_copy(out, "       ", -td_output_size(out) % 8);
}

static td_status safetensors_encode(td_job *job, td_output *out) {
    TD_TRY(td_split_ragged_outputs(job));
    TD_TRY(order_outputs(job));
    uint64_t size;
    if (!td_output_room(out, sizeof size)) return out->status;
    char *prefix = out->at;
    out->at += sizeof size;
    write_header(job, out);
    size = td_output_size(out) - sizeof size;
    memcpy(prefix, &size, sizeof size);
    for (size_t i = 0; i < job->outputs.count; i++)
        td_output_refer(out, job->outputs.items[i].tensor.data, td_tensor_bytes(&job->outputs.items[i].tensor));
    return TD_OK;
}

const td_codec td_safetensors_codec = {"application/x-safetensors", safetensors_decode, safetensors_encode};
