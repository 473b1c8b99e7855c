#include "tests/support/json_case.h"

#include <stdlib.h>

#define NPY "application/x-npy"
#define SAFETENSORS "application/x-safetensors"

typedef struct {
    const char *accept, *type; /* no type: 406 */
} accept_case;

static void check_accept(void **state) {
    const accept_case *c = *state;
    test_reply reply = send_request(test_service(), (test_request){.target = "/v1/ops/Stack",
                                                                   .headers[TD_HEADER_ACCEPT] = c->accept,
                                                                   .body = td_str("{\"inputs\":[1]}")});
    if (c->type) {
        assert_int_equal(reply.status, 200);
        assert_string_equal(reply.content_type, c->type);
    } else {
        assert_problem(reply, 406, "not_acceptable", "", NPY);
    }
    free(reply.body);
}

static void ignored_metadata_counts_as_work(void **state) {
    (void)state;
    char file[8192], *at = stpcpy(file + 8, "{\"__metadata__\":{");
    for (int i = 0; i < 1000; i++) at = stpcpy(at, "\"k\":\"\",");
    at = stpcpy(at - 1, "}}");
    uint64_t size = (uint64_t)(at - file) - 8;
    memcpy(file, &size, 8);
    test_reply reply = send_request(test_service(), (test_request){.target = "/v1/ops/GivenTensorFill?values=1",
                                                                   .headers[TD_HEADER_CONTENT_TYPE] = SAFETENSORS,
                                                                   .body = td_span(file, at),
                                                                   .allowance = 64 << 10});
    assert_int_equal(reply.status, 200);
    assert_true(reply.deferred);
    free(reply.body);
}

#define ACCEPT(title, ...) ROW(title, check_accept, accept_case, __VA_ARGS__)

static const struct CMUnitTest cases[] = {
    ACCEPT("absent", NULL, TD_JSON_TYPE),
    ACCEPT("anything", "*/*", TD_JSON_TYPE),
    ACCEPT("letter case", "Application/X-NPY", NPY),
    ACCEPT("octet stream", "application/octet-stream", SAFETENSORS),
    ACCEPT("a name beats a wildcard", "*/*, " NPY, NPY),
    ACCEPT("quality", NPY ";q=0.2, " SAFETENSORS " ; q=0.9", SAFETENSORS),
    ACCEPT("Java's default", "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", TD_JSON_TYPE),
    ACCEPT("a wildcard does not undo a refusal", "application/json;q=0, */*", SAFETENSORS),
    ACCEPT("refused", "application/json;q=0", NULL),
    ACCEPT("unknown", "text/html", NULL),
    ACCEPT("records, where there are none", "text/csv, application/x-ndjson, */*;q=0.1", TD_JSON_TYPE),
    ACCEPT("only for requests", "multipart/form-data", NULL),
    cmocka_unit_test(ignored_metadata_counts_as_work),
};

int main(void) {
    return cmocka_run_group_tests(cases, NULL, NULL);
}
