#include "tests/support/json_case.h"

#include <jansson.h>
#include <stdlib.h>

void assert_problem(test_reply reply, unsigned status, const char *code, const char *at, const char *text) {
    const char *found_text = "", *found_code = "", *found_at = "";
    json_t *problem = json_loadb(reply.body, reply.size, 0, NULL);
    json_int_t fact;
    bool matches = json_unpack(problem, "{s:s,s:s,s:s,s?I,s?I,s?I,s?I!}", "error", &found_text, "code", &found_code,
                               "at", &found_at, "record", &fact, "step", &fact, "line", &fact, "column", &fact) == 0 &&
                   reply.status == status && strcmp(found_code, code) == 0 && strcmp(found_at, at) == 0 &&
                   strstr(found_text, text);
    json_decref(problem);
    if (!matches)
        fail_msg("wanted %u %s at '%s' with '%s', got %u %s", status, code, at, text, reply.status, reply.body);
}

void check_json_case(void **state) {
    const json_case *c = *state;
    char *body = double_quoted(c->body), *text = double_quoted(c->text);
    test_reply reply = send_request(test_service(), (test_request){.target = c->target, .body = td_str(body)});
    if (c->status == 200)
        assert_string_equal(reply.body, text);
    else
        assert_problem(reply, c->status, c->code, c->at, text);
    assert_int_equal(reply.status, c->status);
    free(reply.body);
    free(body);
    free(text);
}
