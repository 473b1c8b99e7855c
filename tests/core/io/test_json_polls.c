/* Each pass over a long JSON text notices that its job is cancelled, and reads the same across its polls. */
#include "core/io/json/literal.h"
#include "core/memory/buffer.h"
#include "tests/support/testing.h"

enum { COPIES = 300000 };

static td_memory memory;
static td_arena arena;
static td_error err;
static atomic_bool cancelled;

static td_string repeating(const char *head, const char *item, const char *tail) {
    td_buffer text = {0};
    cancelled = false;
    assert_int_equal(td_buffer_append(&text, head, strlen(head), &arena, &err), TD_OK);
    for (int i = 0; i < COPIES; i++) assert_int_equal(td_buffer_append(&text, item, strlen(item), &arena, &err), TD_OK);
    assert_int_equal(td_buffer_append(&text, tail, strlen(tail), &arena, &err), TD_OK);
    return td_buffer_text(&text);
}

static td_status scan(td_string text, td_literal *literal) {
    td_json json = td_json_open(text, &arena, &err);
    return td_literal_scan(&json, NULL, literal);
}

static void scanning_and_skipping_stop(void **state) {
    (void)state;
    static const char *const texts[][3] = {
        {"[", "1,", "1]"},     {"[", "\"a\",", "\"a\"]"}, {"[", "true,", "true]"},   {"[", "[],", "[]]"},
        {"[", "[1],", "[1]]"}, {"\"", "\\\"", "\""},      {"[\"", "\xC3\xA9", "\"]"}};
    for (size_t i = 0; i < COUNT(texts); i++) {
        td_string text = repeating(texts[i][0], texts[i][1], texts[i][2]);
        td_literal literal;
        assert_int_equal(scan(text, &literal), TD_OK);
        cancelled = true;
        assert_int_equal(scan(text, &literal), TD_ERR_TIMEOUT);
        assert_int_equal(td_json_explain(text, TD_ERR_ARG, &arena, &err), TD_ERR_TIMEOUT);
    }
}

static void reading_stops_and_loses_nothing(void **state) {
    (void)state;
    static int32_t values[COPIES + 1];
    td_literal literal;
    assert_int_equal(scan(repeating("[", "12345, ", "12345]"), &literal), TD_OK);
    assert_int_equal(literal.count, COUNT(values));
    assert_int_equal(td_literal_read(&literal, NULL, TD_INT32, 0, values, &arena, &err), TD_OK);
    for (size_t i = 0; i < COUNT(values); i++) assert_int_equal(values[i], 12345);
    cancelled = true;
    assert_int_equal(td_literal_read(&literal, NULL, TD_INT32, 0, values, &arena, &err), TD_ERR_TIMEOUT);
}

static void an_escaped_quote_may_straddle_a_poll(void **state) {
    (void)state;
    static const char *const heads[] = {"\"", "\"a"};
    for (size_t i = 0; i < COUNT(heads); i++) {
        td_json json = td_json_open(repeating(heads[i], "\\\"", "\""), &arena, &err);
        td_string text;
        assert_int_equal(td_json_string(&json, NULL, &text), TD_OK);
        assert_int_equal(text.size, COPIES + i);
        assert_ptr_equal(json.at, json.end);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scanning_and_skipping_stop),
        cmocka_unit_test(reading_stops_and_loses_nothing),
        cmocka_unit_test(an_escaped_quote_may_straddle_a_poll),
    };
    td_memory_init(&memory, 1 << 30, 0);
    arena = td_arena_make(&memory, 1 << 30);
    arena.work.cancelled = &cancelled;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    td_arena_release(&arena);
    return failures;
}
