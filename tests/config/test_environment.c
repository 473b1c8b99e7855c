#include "tests/config/load.h"

static void variables_set_options(void **state) {
    (void)state;
    load(NO_ARGS, ENV("PORT=1", "TENSORD_MAX_BODY_BYTES=2MiB", "TENSORD_ACCESS_LOG=1", "TENSORD_PIPELINES=a=b"));
    assert_int_equal(config.port, 8080);
    assert_int_equal(config.max_body_bytes, 2097152);
    assert_true(config.access_log);
    assert_string_equal(config.pipelines, "a=b");
    assert_string_equal(warnings.reason, "");
}

static void a_bad_value_names_its_variable(void **state) {
    (void)state;
    assert_refused(NO_ARGS, ENV("TENSORD_PORT=http"), "TENSORD_PORT is \"http\", but must be a whole number");
    assert_refused(NO_ARGS, ENV("TENSORD_AUTH_TOKEN_FILE="), "TENSORD_AUTH_TOKEN_FILE is \"\", but needs a value");
}

static void an_unknown_variable_only_warns(void **state) {
    (void)state;
    load(NO_ARGS, ENV("TENSORD_WORKER=secret", "TENSORD_VERSION=1", "TENSORD_PIPELINE=x", "TENSORD_PORT=9"));
    assert_int_equal(config.command, TD_COMMAND_SERVE);
    assert_int_equal(config.port, 9);
    assert_mentions(warnings.reason, "unknown variable \"TENSORD_WORKER\"; did you mean \"TENSORD_WORKERS\"?");
    assert_mentions(warnings.reason, "\"TENSORD_VERSION\"");
    assert_mentions(warnings.reason, "did you mean \"TENSORD_PIPELINES\"?");
    assert_null(strstr(warnings.reason, "secret"));
}

static void what_kubernetes_injects_is_ignored(void **state) {
    (void)state;
    load(NO_ARGS, ENV("TENSORD_PORT=tcp://127.0.0.9:80", "TENSORD_SERVICE_HOST=127.0.0.9", "TENSORD_SERVICE_PORT=80",
                      "TENSORD_SERVICE_PORT_HTTP=80", "TENSORD_PORT_80_TCP=tcp://127.0.0.9:80",
                      "TENSORD_PORT_8080_TCP_PROTO=tcp"));
    assert_int_equal(config.port, 8080);
    assert_string_equal(warnings.reason, "");
    load(NO_ARGS, ENV("TENSORD_PORT_NUMBER=80"));
    assert_mentions(warnings.reason, "TENSORD_PORT_NUMBER");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_set_options),
        cmocka_unit_test(a_bad_value_names_its_variable),
        cmocka_unit_test(an_unknown_variable_only_warns),
        cmocka_unit_test(what_kubernetes_injects_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
