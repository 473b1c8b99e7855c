/* The Open Inference Protocol's metadata, with Triton's config and repository index. */
#include "api/describe/pipeline_description.h"
#include "api/handlers/handlers.h"
#include "api/oip/signature.h"
#include "core/op/registry.h"

static const char *model_name(const td_exchange *exchange) {
    return exchange->stored ? exchange->stored->name : td_ops[exchange->op]->name;
}

typedef json_t *tensor_describer(json_t *name, const td_model_tensor *entry);

static json_t *as_metadata(json_t *name, const td_model_tensor *entry) {
    return json_pack("{s:o,s:s,s:o}", "name", name, "datatype", td_dtypes[entry->type.dtype].protocol_name, "shape",
                     td_describe_shape(&entry->type, true));
}

static json_t *as_config(json_t *name, const td_model_tensor *entry) {
    const char *type = entry->type.dtype == TD_STRING ? "STRING" : td_dtypes[entry->type.dtype].protocol_name;
    return json_pack("{s:o,s:s+,s:o,s:o*}", "name", name, "data_type", "TYPE_", type, "dims",
                     td_describe_shape(&entry->type, true), "optional", entry->optional ? json_true() : NULL);
}

static json_t *describe_tensors(const td_buffer *buffer, tensor_describer *describe) {
    json_t *list = json_array();
    for (size_t i = 0; i < buffer->size / sizeof(td_model_tensor); i++) {
        const td_model_tensor *entry = (const td_model_tensor *)buffer->bytes + i;
        td_model_tensor lengths = {.type = {.dtype = TD_INT64, .rank = 1, .shape = {-1}}, .optional = entry->optional};
        td_document_append(&list, describe(json_stringn(entry->name.bytes, entry->name.size), entry));
        if (entry->type.ragged)
            td_document_append(&list,
                               describe(json_pack("s%+", entry->name.bytes, entry->name.size, ".lengths"), &lengths));
    }
    return list;
}

td_status td_handle_server_metadata(td_exchange *exchange, td_error *err) {
    return td_reply_document(exchange,
                             json_pack("{s:s,s:s,s:[sss]}", "name", "tensord", "version", TD_VERSION, "extensions",
                                       "binary_tensor_data", "parameters", "model_configuration"),
                             err);
}

td_status td_handle_model_metadata(td_exchange *exchange, td_error *err) {
    td_signature signature;
    TD_TRY(td_signature_of(exchange, &signature, err));
    return td_reply_document(exchange,
                             json_pack("{s:s,s:[s],s:s,s:o,s:o}", "name", model_name(exchange), "versions", "1",
                                       "platform", "tensord", "inputs",
                                       describe_tensors(&signature.inputs, as_metadata), "outputs",
                                       describe_tensors(&signature.outputs, as_metadata)),
                             err);
}

td_status td_handle_model_config(td_exchange *exchange, td_error *err) {
    td_signature signature;
    TD_TRY(td_signature_of(exchange, &signature, err));
    return td_reply_document(exchange,
                             json_pack("{s:s,s:s,s:i,s:o,s:o}", "name", model_name(exchange), "platform", "tensord",
                                       "max_batch_size", 0, "input", describe_tensors(&signature.inputs, as_config),
                                       "output", describe_tensors(&signature.outputs, as_config)),
                             err);
}

td_status td_handle_model_ready(td_exchange *exchange, td_error *err) {
    TD_TRY(td_handle_ready(exchange, err));
    return td_reply_document(exchange, json_pack("{s:s,s:b}", "name", model_name(exchange), "ready", true), err);
}

static void list_model(json_t **models, const char *name) {
    td_document_append(models,
                       json_pack("{s:s,s:s,s:s,s:s}", "name", name, "version", "1", "state", "READY", "reason", ""));
}

td_status td_handle_repository_index(td_exchange *exchange, td_error *err) {
    const td_pipeline_set *set = td_exchange_pipelines(exchange);
    json_t *models = json_array();
    for (size_t i = 0; i < set->count; i++) list_model(&models, set->items[i].name);
    for (size_t i = 0; i < td_op_count; i++)
        if (!td_pipeline_set_find(set, td_str(td_ops[i]->name))) list_model(&models, td_ops[i]->name);
    return td_reply_document(exchange, models, err);
}
