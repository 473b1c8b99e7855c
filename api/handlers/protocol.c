/* The Open Inference Protocol's metadata, with Triton's config and repository index. */
#include "api/describe/schemas.h"
#include "api/handlers/handlers.h"
#include "api/oip/signature.h"
#include "core/ops/registry.h"

static const char *model_name(const td_exchange *exchange) {
    return exchange->stored ? exchange->stored->name : td_ops[exchange->op]->name;
}

typedef json_t *tensor_describer(json_t *name, const td_model_tensor *entry);

static json_t *as_metadata(json_t *name, const td_model_tensor *entry) {
    return json_pack("{s:o,s:s,s:o}", "name", name, "datatype", td_dtypes[entry->type.dtype].protocol_name, "shape",
                     td_describe_shape(&entry->type));
}

static json_t *as_config(json_t *name, const td_model_tensor *entry) {
    const char *type = entry->type.dtype == TD_STRING ? "STRING" : td_dtypes[entry->type.dtype].protocol_name;
    return json_pack("{s:o,s:s+,s:o,s:o*}", "name", name, "data_type", "TYPE_", type, "dims",
                     td_describe_shape(&entry->type), "optional", entry->optional ? json_true() : NULL);
}

static void write_tensors(td_output *out, const char *key, const td_buffer *buffer, tensor_describer *describe) {
    td_output_text(out, td_phrase_of(",\"%s\":[", key).text);
    for (size_t i = 0; i < buffer->size / sizeof(td_model_tensor) && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        const td_model_tensor *entry = (const td_model_tensor *)buffer->bytes + i;
        if (i) td_output_text(out, ",");
        td_document_write(out, describe(json_stringn(entry->name.bytes, entry->name.size), entry));
        if (!entry->type.ragged) continue;
        td_model_tensor lengths = {.type = {.dtype = TD_INT64, .rank = 1, .shape = {entry->type.batch}},
                                   .optional = entry->optional};
        td_output_text(out, ",");
        td_document_write(out, describe(json_pack("s%+", entry->name.bytes, entry->name.size, ".lengths"), &lengths));
    }
    td_output_text(out, "]");
}

/* The members of `head`, whose reference it takes, and then the model's tensors under the two keys. */
static td_status reply_model(td_exchange *exchange, json_t *head, const char *inputs, const char *outputs,
                             tensor_describer *describe, td_error *err) {
    td_output out = td_exchange_output(exchange, err);
    td_output_text(&out, "{");
    td_document_write_members(&out, head);
    TD_TRY(out.status);
    td_signature signature;
    TD_TRY(td_signature_of(exchange, &signature, err));
    write_tensors(&out, inputs, &signature.inputs, describe);
    write_tensors(&out, outputs, &signature.outputs, describe);
    td_output_text(&out, "}\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

td_status td_handle_server_metadata(td_exchange *exchange, td_error *err) {
    return td_reply_document(exchange,
                             json_pack("{s:s,s:s,s:[sss]}", "name", "tensord", "version", TD_VERSION, "extensions",
                                       "binary_tensor_data", "parameters", "model_configuration"),
                             err);
}

td_status td_handle_model_metadata(td_exchange *exchange, td_error *err) {
    json_t *head = json_pack("{s:s,s:[s],s:s}", "name", model_name(exchange), "versions", "1", "platform", "tensord");
    return reply_model(exchange, head, "inputs", "outputs", as_metadata, err);
}

td_status td_handle_model_config(td_exchange *exchange, td_error *err) {
    json_t *head = json_pack("{s:s,s:s,s:i}", "name", model_name(exchange), "platform", "tensord", "max_batch_size", 0);
    return reply_model(exchange, head, "input", "output", as_config, err);
}

td_status td_handle_model_ready(td_exchange *exchange, td_error *err) {
    TD_TRY(td_handle_ready(exchange, err));
    return td_reply_document(exchange, json_pack("{s:s,s:b}", "name", model_name(exchange), "ready", true), err);
}

static void list_model(td_output *out, const char *name, size_t *listed) {
    if (!td_document_charge(out, TD_WORK_PER_ENTRY)) return;
    if ((*listed)++) td_output_text(out, ",");
    td_document_write(out,
                      json_pack("{s:s,s:s,s:s,s:s}", "name", name, "version", "1", "state", "READY", "reason", ""));
}

static void write_models(td_output *out, const td_exchange *exchange) {
    const td_pipeline_set *set = &exchange->catalog->set;
    size_t listed = 0;
    td_output_text(out, "[");
    for (size_t i = 0; i < set->count; i++) list_model(out, set->items[i].name, &listed);
    for (size_t i = 0; i < td_op_count; i++)
        if (!td_pipeline_set_find(set, td_str(td_ops[i]->name))) list_model(out, td_ops[i]->name, &listed);
    td_output_text(out, "]");
}

td_status td_handle_repository_index(td_exchange *exchange, td_error *err) {
    return td_reply_kept_document(exchange, TD_DOCUMENT_MODELS, write_models, err);
}
