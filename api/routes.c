#include "api/routes.h"

#include "api/handlers/handlers.h"
#include "api/handlers/models.h"
#include "core/base/names.h"

static const td_route routes[] = {
    {"POST", "/v1/run", "Runs an operator or an inline pipeline.", td_handle_run, .body = "Run", .reply = "Result"},
    {"POST", "/v1/ops/{name}", "Runs the operator that the path names.", td_handle_run, td_find_op},
    {"GET", "/v1/ops/{name}", "Describes an operator, with an example.", td_handle_op_description, td_find_op},
    {"GET", "/v1/ops", "Lists the operators.", td_handle_op_list},
    {"POST", "/v1/pipelines/{name}", "Runs a stored pipeline.", td_handle_run, td_find_pipeline},
    {"GET", "/v1/pipelines/{name}", "Describes a stored pipeline.", td_handle_pipeline_description, td_find_pipeline},
    {"GET", "/v1/pipelines/{name}/steps", "Lists a stored pipeline's steps.", td_handle_steps, td_find_pipeline},
    {"POST", "/v1/pipelines/{name}/values", "Gives what one step reads and makes of a body.", td_handle_step_values,
     td_find_pipeline, .body = "PipelineBody"},
    {"GET", "/v1/pipelines", "Lists the stored pipelines.", td_handle_pipeline_list},
    {"POST", "/v2/models/{name}/infer", "Runs a model: an operator or a pipeline.", td_handle_infer, td_find_model,
     .body = "Infer", .reply = "Inference"},
    {"GET", "/v2/models/{name}", "Gives a model's inputs and outputs.", td_handle_model_metadata, td_find_model},
    {"GET", "/v2/models/{name}/config", "Gives the same in Triton's form.", td_handle_model_config, td_find_model},
    {"GET", "/v2/models/{name}/ready", "Says whether a model is ready.", td_handle_model_ready, td_find_model,
     .is_probe = true},
    {"POST", "/v2/repository/index", "Lists the models.", td_handle_repository_index, .reply = "List"},
    {"GET", "/v2/health/live", "The same as /healthz.", td_handle_health, .is_open = true, .is_probe = true},
    {"GET", "/v2/health/ready", "The same as /readyz.", td_handle_ready, .is_open = true, .is_probe = true},
    {"GET", "/v2", "Names the server and its protocol extensions.", td_handle_server_metadata},
    {"GET", "/healthz", "Says that the process is alive.", td_handle_health, .is_open = true, .is_probe = true},
    {"GET", "/readyz", "Says whether to send requests here.", td_handle_ready, .is_open = true, .is_probe = true},
    {"GET", "/metrics", "Reports counters for Prometheus.", td_handle_metrics, .reply = "Text", .is_probe = true},
    {"GET", "/openapi.json", "Describes the API in OpenAPI 3.1.", td_handle_openapi},
    {"GET", "/", "Lists the routes; for a browser, the explorer.", td_handle_index, .reply = "Index"},
    {0},
};

static td_string take_segment(const char **at, const char *end) {
    const char *start = *at;
    while (*at < end && **at != '/') ++*at;
    return td_span(start, *at);
}

/* A path may end with a slash, and a model's name may have /versions/V after it. */
static bool path_matches(const char *pattern, td_exchange *exchange) {
    const char *at = exchange->request.path.bytes, *end = at + exchange->request.path.size;
    exchange->name = exchange->version = (td_string){0};
    for (; *pattern; pattern++) {
        if (*pattern != '{') {
            if (at == end || *at++ != *pattern) return false;
            continue;
        }
        exchange->name = take_segment(&at, end);
        if (!exchange->name.size) return false;
        pattern += strlen("name}");
        if (td_is_protocol_request(&exchange->request) && td_starts_with(td_span(at, end), "/versions/")) {
            at += strlen("/versions/");
            exchange->version = take_segment(&at, end);
        }
    }
    return at == end || (at + 1 == end && *at == '/');
}

static bool method_matches(const td_route *route, td_string method) {
    return td_string_is(method, route->method) || (td_string_is(method, "HEAD") && strcmp(route->method, "GET") == 0);
}

td_status td_route_find(td_exchange *exchange, td_error *err) {
    const td_request *request = &exchange->request;
    exchange->routes = routes;
    bool can_get = false, can_post = false;
    for (const td_route *route = routes; route->path; route++) {
        if (!path_matches(route->path, exchange)) continue;
        if (method_matches(route, request->method)) {
            exchange->route = route;
            return TD_OK;
        }
        can_get |= strcmp(route->method, "GET") == 0;
        can_post |= strcmp(route->method, "POST") == 0;
    }
    if (can_get || can_post) {
        const char *allowed = "GET, HEAD, POST";
        if (!can_post) allowed = "GET, HEAD";
        if (!can_get) allowed = "POST";
        td_reply_add_header(&exchange->reply, "Allow", "%s", allowed);
        return td_fail(err, TD_ERR_METHOD, NULL, "%s takes %s, not %s", td_quote(request->path).text, allowed,
                       td_excerpt(request->method).text);
    }
    td_hint hint = {.typed = request->path};
    for (const td_route *route = routes; route->path; route++) td_hint_offer(&hint, td_str(route->path));
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "unknown route %s%s", td_quote(request->path).text,
                   td_hint_is_close(&hint) ? td_hint_text(&hint).text : "; GET / lists the routes");
}

bool td_route_is_open(const td_exchange *exchange) {
    return exchange->route->is_open || (exchange->route->handle == td_handle_index && td_wants_page(exchange));
}
