#include "core/memory/machine.h"
#include "tests/config/load.h"

static void the_defaults_are_the_documented_ones(void **state) {
    (void)state;
    load(ARGS("--max-memory", "4GiB"), NO_ENV);
    assert_int_equal(config.command, TD_COMMAND_SERVE);
    assert_string_equal(config.host, "127.0.0.1");
    assert_int_equal(config.port, 8080);
    assert_string_equal(config.isa, "auto");
    assert_null(config.pipelines);
    assert_null(config.auth_token_file);
    assert_false(config.access_log);
    assert_int_equal(config.inline_bytes, 1 << 20);
    assert_int_equal(config.max_body_bytes, 256 << 20);
    assert_int_equal(config.max_request_memory, 1 << 30);
    assert_int_equal(config.max_queue, 1024);
    assert_int_equal(config.max_connections, 4096);
    assert_int_equal(config.idle_timeout_ms, 75000);
    assert_int_equal(config.request_timeout_ms, 30000);
    assert_int_equal(config.drain_ms, 0);
}

static void threads_and_memory_follow_the_machine(void **state) {
    (void)state;
    td_resources usable = td_usable_resources();
    load(NO_ARGS, NO_ENV);
    assert_int_equal(config.workers, usable.cpus);
    assert_int_equal(config.loops, usable.cpus < 16 ? usable.cpus : 16);
    assert_int_equal(config.max_memory, usable.memory / 2);
}

static void one_request_gets_no_more_than_all_together(void **state) {
    (void)state;
    load(ARGS("--max-request-memory", "2GiB"), ENV("TENSORD_MAX_MEMORY=100MB"));
    assert_int_equal(config.max_request_memory, 100000000);
}

static void the_sample_file_loads(void **state) {
    (void)state;
    load(ARGS("--config", "config/tensord.example.json"), NO_ENV);
    assert_int_equal(config.max_body_bytes, 64 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_the_documented_ones),
        cmocka_unit_test(threads_and_memory_follow_the_machine),
        cmocka_unit_test(one_request_gets_no_more_than_all_together),
        cmocka_unit_test(the_sample_file_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
