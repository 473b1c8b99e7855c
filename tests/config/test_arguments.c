#include "tests/config/load.h"

static void every_flag_reaches_its_field(void **state) {
    (void)state;
    load(ARGS("--host", "::1", "--port=1", "--workers", "2", "--loops", "3", "--isa=scalar", "--pipelines", "a=b",
              "--auth-token-file=c=d", "--access-log", "--inline-bytes", "4", "--max-body-bytes", "5KiB",
              "--max-request-memory", "6MB", "--max-memory", "7GiB", "--max-queue", "8", "--max-connections", "9",
              "--idle-timeout", "10", "--request-timeout", "1.1", "--drain-seconds", "0.012"),
         NO_ENV);
    assert_string_equal(config.host, "::1");
    assert_int_equal(config.port, 1);
    assert_int_equal(config.workers, 2);
    assert_int_equal(config.loops, 3);
    assert_string_equal(config.isa, "scalar");
    assert_string_equal(config.pipelines, "a=b");
    assert_string_equal(config.auth_token_file, "c=d");
    assert_true(config.access_log);
    assert_int_equal(config.inline_bytes, 4);
    assert_int_equal(config.max_body_bytes, 5120);
    assert_int_equal(config.max_request_memory, 6000000);
    assert_int_equal(config.max_memory, 7ULL << 30);
    assert_int_equal(config.max_queue, 8);
    assert_int_equal(config.max_connections, 9);
    assert_int_equal(config.idle_timeout_ms, 10000);
    assert_int_equal(config.request_timeout_ms, 1100);
    assert_int_equal(config.drain_ms, 12);
}

static void the_last_of_a_repeated_flag_wins(void **state) {
    (void)state;
    load(ARGS("--host", "::", "--access-log", "--host", "0.0.0.0", "--access-log=false"), NO_ENV);
    assert_string_equal(config.host, "0.0.0.0");
    assert_false(config.access_log);
}

static void commands_take_their_operand_among_flags(void **state) {
    (void)state;
    load(ARGS("serve"), NO_ENV);
    assert_int_equal(config.command, TD_COMMAND_SERVE);
    load(ARGS("--pipelines", "folder", "run", "-", "--pipeline", "census"), NO_ENV);
    assert_int_equal(config.command, TD_COMMAND_RUN);
    assert_string_equal(config.operand, "-");
    assert_string_equal(config.pipeline, "census");
    load(ARGS("check", "--", "--odd"), NO_ENV);
    assert_int_equal(config.command, TD_COMMAND_CHECK);
    assert_string_equal(config.operand, "--odd");
}

static void help_and_version_need_nothing_else_to_be_right(void **state) {
    (void)state;
    load(ARGS("run", "--help", "--config", "absent.json"), ENV("TENSORD_PORT=many"));
    assert_int_equal(config.command, TD_COMMAND_HELP);
    load(ARGS("-h"), NO_ENV);
    assert_int_equal(config.command, TD_COMMAND_HELP);
    load(ARGS("--version"), NO_ENV);
    assert_int_equal(config.command, TD_COMMAND_VERSION);
}

static void a_wrong_command_says_what_is_due(void **state) {
    (void)state;
    assert_refused(ARGS("chekc", "folder"), NO_ENV, "unknown command \"chekc\"; did you mean \"check\"?");
    assert_refused(ARGS("run"), NO_ENV, "tensord run needs a FILE");
    assert_refused(ARGS("check"), NO_ENV, "tensord check needs a DIR");
    assert_refused(ARGS("run", "a", "b"), NO_ENV, "\"b\" is one argument too many");
    assert_refused(ARGS("serve", "8080"), NO_ENV, "\"8080\" is one argument too many");
    assert_refused(ARGS("--pipeline", "folder"), NO_ENV, "did you mean \"--pipelines\"?");
    assert_refused(ARGS("run", "--pipeline", "census", "-"), NO_ENV, "--pipeline needs --pipelines DIR");
}

static void a_wrong_flag_is_named(void **state) {
    (void)state;
    assert_refused(ARGS("--prot=1"), NO_ENV, "unknown option \"--prot\"; did you mean \"--port\"?");
    assert_refused(ARGS("-port", "1"), NO_ENV, "did you mean \"--port\"?");
    assert_refused(ARGS("--max_queue", "1"), NO_ENV, "did you mean \"--max-queue\"?");
    assert_refused(ARGS("--port"), NO_ENV, "--port needs a value");
    assert_refused(ARGS("--pipelines", "--port", "1"), NO_ENV, "--pipelines needs a value");
    assert_refused(ARGS("--auth-token-file="), NO_ENV, "--auth-token-file is \"\", but needs a value");
    assert_refused(ARGS("--access-log=maybe"), NO_ENV, "must be true or false");
    assert_refused(ARGS("--max-memory", "2G"), NO_ENV, "--max-memory is \"2G\", but that is ambiguous");
}

static void values_stay_in_range(void **state) {
    (void)state;
    load(ARGS("--port", "65535", "--workers", "1024", "--loops", "16", "--inline-bytes", "0"), NO_ENV);
    assert_refused(ARGS("--port", "65536"), NO_ENV, "--port is \"65536\", but must be from 0 to 65535");
    assert_refused(ARGS("--port", "-1"), NO_ENV, "--port is \"-1\"");
    assert_refused(ARGS("--workers", "0"), NO_ENV, "from 1 to 1024");
    assert_refused(ARGS("--workers", "1025"), NO_ENV, "from 1 to 1024");
    assert_refused(ARGS("--loops", "17"), NO_ENV, "from 1 to 16");
    assert_refused(ARGS("--max-body-bytes", "0"), NO_ENV, "from 1 to");
    assert_refused(ARGS("--request-timeout", "0"), NO_ENV, "from 0.001 to");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flag_reaches_its_field),
        cmocka_unit_test(the_last_of_a_repeated_flag_wins),
        cmocka_unit_test(commands_take_their_operand_among_flags),
        cmocka_unit_test(help_and_version_need_nothing_else_to_be_right),
        cmocka_unit_test(a_wrong_command_says_what_is_due),
        cmocka_unit_test(a_wrong_flag_is_named),
        cmocka_unit_test(values_stay_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
