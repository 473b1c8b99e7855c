#include "tests/config/load.h"

static void load_text(const char *text) {
    write_text("etc/c.json", text);
    load(ARGS("--config", "etc/c.json"), NO_ENV);
}

static void assert_text_refused(const char *text, const char *message) {
    write_text("c.json", text);
    assert_refused(ARGS("--config", "c.json"), NO_ENV, message);
}

static void values_may_be_typed_or_quoted(void **state) {
    (void)state;
    load_text("{\"port\": \"81\", \"workers\": 3.0, \"access_log\": true, \"max_body_bytes\": 1e9,"
              " \"inline_bytes\": \"1KiB\", \"request_timeout\": 0.29, \"max_memory\": 8589934592}");
    assert_int_equal(config.port, 81);
    assert_int_equal(config.workers, 3);
    assert_true(config.access_log);
    assert_int_equal(config.max_body_bytes, 1000000000);
    assert_int_equal(config.inline_bytes, 1024);
    assert_int_equal(config.request_timeout_ms, 290);
    assert_int_equal(config.max_memory, 8589934592);
}

static void a_file_from_windows_works(void **state) {
    (void)state;
    load_text("\xEF\xBB\xBF{\r\n\t\"port\": 81\r\n}\r\n");
    assert_int_equal(config.port, 81);
}

static void paths_are_relative_to_the_file(void **state) {
    (void)state;
    load_text("{\"pipelines\": \"stored\", \"auth_token_file\": \"/run/tokens\", \"host\": \"::1\"}");
    assert_string_equal(config.pipelines, "etc/stored");
    assert_string_equal(config.auth_token_file, "/run/tokens");
    assert_string_equal(config.host, "::1");
    write_text("c.json", "{\"pipelines\": \"stored\"}");
    load(ARGS("--config", "c.json"), NO_ENV);
    assert_string_equal(config.pipelines, "stored");
}

static void other_encodings_are_named(void **state) {
    (void)state;
    write_bytes("c.json", "\xFF\xFE{\0}\0", 6);
    assert_refused(ARGS("--config", "c.json"), NO_ENV, "c.json:1: the file is UTF-16; save it as UTF-8");
    assert_text_refused("{\"pipelines\": \"caf\xE9\"}", "save the file as UTF-8");
}

static void bad_syntax_has_a_line(void **state) {
    (void)state;
    assert_text_refused("{\r\n\"port\": 1,\r\n\"port\": 2}", "c.json:3:6: duplicate object key");
    assert_text_refused("{\n\"port\": 1,\n}", "c.json:3:1: ");
    assert_text_refused("{\n// the port\n\"port\": 1}", "c.json:2:1: ");
    assert_text_refused("{\n\"port\": 1,\n}", "remove the comma");
    assert_text_refused("{\n// the port\n\"port\": 1}", "JSON has no comments");
    assert_text_refused("{\"port\": 1} # the port", "JSON has no comments");
    assert_text_refused("", "c.json:1:0: ");
    assert_text_refused("[1]", "c.json: the file must hold an object");
}

static void a_bad_member_is_named(void **state) {
    (void)state;
    assert_text_refused("{\"max-queue\": 1}", "c.json: unknown key \"max-queue\"; did you mean \"max_queue\"?");
    assert_text_refused("{\"config\": \"c.json\"}", "unknown key \"config\"");
    assert_text_refused("{\"port\": 70000}", "c.json: port is \"70000\", but must be from 0 to 65535");
    assert_text_refused("{\"port\": [1]}", "port is \"[1]\"");
    assert_text_refused("{\"workers\": 1.5}", "whole number");
    assert_text_refused("{\"auth_token_file\": null}", "auth_token_file must be a string");
    assert_text_refused("{\"pipelines\": \"\"}", "needs a value");
}

static void an_unreadable_file_is_named(void **state) {
    (void)state;
    assert_refused(ARGS("--config", "absent.json"), NO_ENV, "absent.json: No such file");
    assert_refused(ARGS("--config", "."), NO_ENV, "Is a directory");
    assert_refused(ARGS("--config", "/dev/zero"), NO_ENV, "at most 65536 bytes");
}

static void a_flag_beats_a_variable_beats_the_file(void **state) {
    (void)state;
    write_text("c.json", "{\"port\": 1, \"max_queue\": 1, \"max_connections\": 1, \"access_log\": true}");
    load(ARGS("--port", "3"),
         ENV("TENSORD_PORT=2", "TENSORD_MAX_QUEUE=2", "TENSORD_ACCESS_LOG=false", "TENSORD_CONFIG=c.json"));
    assert_int_equal(config.port, 3);
    assert_int_equal(config.max_queue, 2);
    assert_int_equal(config.max_connections, 1);
    assert_false(config.access_log);
    load(ARGS("--config", "c.json"), ENV("TENSORD_CONFIG=absent.json"));
    assert_int_equal(config.port, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_may_be_typed_or_quoted),  cmocka_unit_test(a_file_from_windows_works),
        cmocka_unit_test(paths_are_relative_to_the_file), cmocka_unit_test(other_encodings_are_named),
        cmocka_unit_test(bad_syntax_has_a_line),          cmocka_unit_test(a_bad_member_is_named),
        cmocka_unit_test(an_unreadable_file_is_named),    cmocka_unit_test(a_flag_beats_a_variable_beats_the_file),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
