#include "api/routes.h"

#include "api/handlers/handlers.h"
#include "api/models.h"
#include "core/names.h"

const td_route td_routes[] = {
    {"POST", "/v1/run", "Runs an operator or an inline pipeline.", td_handle_run},
    {"POST", "/v1/ops/{name}", "Runs the operator that the path names.", td_handle_run, td_find_op},
    {"GET", "/v1/ops/{name}", "Describes an operator, with an example.", td_handle_op_description, td_find_op},
    {"GET", "/v1/ops", "Lists the operators.", td_handle_op_list},
    {"POST", "/v1/pipelines/{name}", "Runs a stored pipeline.", td_handle_run, td_find_pipeline},
    {"GET", "/v1/pipelines/{name}", "Describes a stored pipeline.", td_handle_pipeline_description, td_find_pipeline},
    {"GET", "/v1/pipelines", "Lists the stored pipelines.", td_handle_pipeline_list},
    {"GET", "/healthz", "Says that the process is alive.", td_handle_health, .is_open = true, .is_probe = true},
    {"GET", "/readyz", "Says whether to send requests here.", td_handle_ready, .is_open = true, .is_probe = true},
    {"GET", "/metrics", "Reports counters for Prometheus.", td_handle_metrics, .is_probe = true},
    {"GET", "/", "Lists the routes.", td_handle_index},
    {0},
};

/* A path may end with a slash. */
static bool path_matches(const char *pattern, td_string path, td_string *name) {
    const char *at = path.bytes, *end = at + path.size;
    *name = (td_string){0};
    for (; *pattern; pattern++) {
        if (*pattern != '{') {
            if (at == end || *at++ != *pattern) return false;
            continue;
        }
        const char *start = at;
        while (at < end && *at != '/') at++;
        if (at == start) return false;
        *name = td_span(start, at);
        pattern += strlen("name}");
    }
    return at == end || (at + 1 == end && *at == '/');
}

static bool method_matches(const td_route *route, td_string method) {
    return td_string_is(method, route->method) || (td_string_is(method, "HEAD") && strcmp(route->method, "GET") == 0);
}

td_status td_route_find(td_exchange *exchange, td_error *err) {
    const td_request *request = &exchange->request;
    bool can_get = false, can_post = false;
    for (const td_route *route = td_routes; route->path; route++) {
        if (!path_matches(route->path, request->path, &exchange->name)) continue;
        if (method_matches(route, request->method)) {
            exchange->route = route;
            return TD_OK;
        }
        *(strcmp(route->method, "GET") == 0 ? &can_get : &can_post) = true;
    }
    if (can_get || can_post) {
        const char *allowed = !can_post ? "GET, HEAD" : can_get ? "GET, HEAD, POST" : "POST";
        td_reply_add_header(&exchange->reply, "Allow", "%s", allowed);
        return td_fail(err, TD_ERR_METHOD, NULL, "%s takes %s, not %s", td_quote(request->path).text, allowed,
                       td_excerpt(request->method).text);
    }
    td_hint hint = {.typed = request->path};
    for (const td_route *route = td_routes; route->path; route++) td_hint_offer(&hint, td_str(route->path));
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "unknown route %s%s", td_quote(request->path).text,
                   td_hint_is_close(&hint) ? td_hint_text(&hint).text : "; GET / lists the routes");
}

bool td_route_is_open(const td_exchange *exchange) {
    return exchange->route->is_open;
}
