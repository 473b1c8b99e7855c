/* OpenAPI 3.1, from the routes, the descriptors and the loaded pipelines. */
#include "api/describe/embedded.h"
#include "api/describe/pipeline_schemas.h"
#include "api/describe/schemas.h"
#include "api/handlers/handlers.h"
#include "core/ops/registry.h"

static json_t *error_responses(void) {
    return json_pack("{s:o,s:o}", "4XX", td_openapi_reference("responses", "Error"), "5XX",
                     td_openapi_reference("responses", "Error"));
}

static json_t *operation(const char *id, json_t *summary, const char *tag, const char *reply) {
    json_t *responses = error_responses();
    td_document_set(&responses, "200", td_openapi_reference("responses", reply));
    return json_pack("{s:s,s:o,s:[s],s:o}", "operationId", id, "summary", summary, "tags", tag, "responses", responses);
}

/* Takes the references; `example` may be NULL. */
static void set_body(json_t **post, json_t *schema, json_t *example) {
    td_document_set(post, "requestBody",
                    json_pack("{s:b,s:{s:{s:o,s:o*}}}", "required", true, "content", TD_JSON_TYPE, "schema", schema,
                              "example", example));
}

static json_t *parameter(const char *name) {
    return td_openapi_reference("parameters", name);
}

/* For an operation that may reply with tensors as text. */
static void add_spelling_parameters(json_t **post) {
    if (!json_object_get(*post, "parameters")) td_document_set(post, "parameters", json_array());
    json_array_append_new(json_object_get(*post, "parameters"), parameter("int64"));
    json_array_append_new(json_object_get(*post, "parameters"), parameter("nan"));
}

/* An operator and a pipeline each have a path of their own, in place of the route's {name}. */
static json_t *describing(const char *post_id, const char *name, const char *tag) {
    return operation(td_phrase_of("describe_%s", post_id).text, json_sprintf("Describes %s.", name), tag, "Object");
}

static void add_op(json_t **paths, const td_op *op) {
    json_t *post = operation(op->name, json_string(op->summary), "Operators", "Result");
    td_document_set(&post, "description", json_sprintf("%s\n\nEquals: %s", op->details, op->reference));
    td_document_set(&post, "parameters", json_pack("[o]", parameter("layout")));
    add_spelling_parameters(&post);
    set_body(&post, td_op_body_schema(op), json_loads(op->example, 0, NULL));
    td_document_set(paths, td_phrase_of("/v1/ops/%s", op->name).text,
                    json_pack("{s:o,s:o}", "post", post, "get", describing(op->name, op->name, "Operators")));
}

/* A member of "paths", and a comma. */
static void write_pipeline(td_output *out, const td_stored *stored) {
    td_string summary = stored->description.size ? stored->description : td_str(stored->name);
    td_phrase id = td_phrase_of("pipeline_%s", stored->name);
    json_t *post = operation(id.text, json_stringn(summary.bytes, summary.size), "Pipelines", "Result");
    json_object_del(post, "responses"); /* they grow with the pipeline, so they are written as text */
    td_document_set(&post, "parameters",
                    stored->row_wise
                        ? json_pack("[ooo]", parameter("row_layout"), parameter("errors"), parameter("version"))
                        : json_pack("[oo]", parameter("layout"), parameter("version")));
    if (stored->row_wise) json_array_append_new(json_object_get(post, "parameters"), parameter("keep"));
    add_spelling_parameters(&post);
    json_array_append_new(json_object_get(post, "parameters"), parameter("outputs"));
    td_document_set(&post, "x-row_wise", json_boolean(stored->row_wise));
    td_output_text(out, td_phrase_of("\"/v1/pipelines/%s\":{\"post\":{", stored->name).text);
    td_document_write_members(out, post);
    td_output_text(out, ",\"requestBody\":");
    td_write_pipeline_request(out, stored);
    td_output_text(out, ",\"responses\":{\"200\":");
    td_write_pipeline_response(out, stored);
    td_output_text(out, ",");
    td_document_write_members(out, error_responses());
    td_output_text(out, "}},\"get\":");
    td_document_write(out, describing(id.text, stored->name, "Pipelines"));
    td_output_text(out, "},");
}

static void add_route(json_t **paths, const td_route *route) {
    bool protocol = td_starts_with(td_str(route->path), "/v2"), posts = strcmp(route->method, "POST") == 0;
    if (route->find && !protocol && !strstr(route->path, "{name}/")) return;
    json_t *item = operation(td_phrase_of("%s %s", route->method, route->path).text, json_string(route->summary),
                             protocol ? "Open Inference Protocol" : "Service", route->reply ? route->reply : "Object");
    if (route->body) set_body(&item, td_openapi_reference("schemas", route->body), NULL);
    if (route->find)
        td_document_set(&item, "parameters",
                        json_pack("[{s:s,s:s,s:b,s:{s:s},s:s}]", "name", "name", "in", "path", "required", true,
                                  "schema", "type", "string", "example", td_ops[0]->name));
    if (route->handle == td_handle_step_values) {
        json_array_append_new(json_object_get(item, "parameters"), parameter("step"));
        json_array_append_new(json_object_get(item, "parameters"), parameter("row"));
    }
    if (route->handle == td_handle_infer)
        json_array_append_new(json_object_get(item, "parameters"), parameter("errors"));
    if (route->handle == td_handle_infer || route->handle == td_handle_run) add_spelling_parameters(&item);
    if (route->is_open) td_document_set(&item, "security", json_array());
    td_document_set(paths, route->path, json_pack("{s:o}", posts ? "post" : "get", item));
}

/* Those of components.json, with each pipeline's among the schemas. */
static void write_components(td_output *out, const td_pipeline_set *set) {
    json_t *components = json_loadb(td_openapi_components.bytes, td_openapi_components.size, 0, NULL);
    json_t *schemas = json_incref(json_object_get(components, "schemas"));
    json_object_del(components, "schemas");
    td_output_text(out, "{");
    td_document_write_members(out, components);
    td_output_text(out, ",\"schemas\":{");
    for (size_t i = 0; i < set->count && td_document_charge(out, TD_WORK_PER_ENTRY); i++)
        td_write_pipeline_components(out, &set->items[i]);
    td_document_write_members(out, schemas);
    td_output_text(out, "}}");
}

static void write_openapi(td_output *out, const td_exchange *exchange) {
    const td_pipeline_set *set = &exchange->catalog->set;
    td_output_text(out, "{\"openapi\":\"3.1.0\",\"info\":");
    td_document_write(out, json_pack("{s:s,s:s}", "title", "tensord", "version", TD_VERSION));
    td_output_text(out, ",\"paths\":{");
    for (size_t i = 0; i < set->count && td_document_charge(out, TD_WORK_PER_ENTRY); i++)
        write_pipeline(out, &set->items[i]);
    json_t *paths = json_object();
    for (size_t i = 0; i < td_op_count; i++) add_op(&paths, td_ops[i]);
    for (const td_route *route = exchange->routes; route->path; route++) add_route(&paths, route);
    td_document_write_members(out, paths);
    td_output_text(out, "},\"components\":");
    write_components(out, set);
    td_output_text(out, ",\"security\":[{},{\"bearer\":[]}]}");
}

td_status td_handle_openapi(td_exchange *exchange, td_error *err) {
    return td_reply_kept_document(exchange, TD_DOCUMENT_OPENAPI, write_openapi, err);
}
