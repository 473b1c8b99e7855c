/* Reading JSON strings, against jansson. */
#include "core/json/cursor.h"
#include "tests/core/kernels/harness.h"
#include "tests/core/tensor/arena_fixture.h"
#include "tests/support/fenced.h"

#include <jansson.h>

enum { LONGEST = 400, ROOM = 2 * LONGEST };

static const char *const escapes[] = {"\\t", "\\n", "\\\\", "\\\\", "\\\"", "\\/", "\\b", "\\f", "\\r"};
static const char *const others[] = {"\\u00e9", "\\ud83d\\ude00", "\xC3\xA9", "\xE2\x82\xAC", "\x7F"};

static char *random_content(char *at, size_t least) {
    size_t escape_odds = random_between(1, 40), other_odds = random_between(0, 1) ? 30 : 3000;
    for (const char *end = at + least; at < end;) {
        if (random_between(1, escape_odds) == 1)
            at = stpcpy(at, escapes[random_between(0, COUNT_OF(escapes) - 1)]);
        else if (random_between(1, other_odds) == 1)
            at = stpcpy(at, others[random_between(0, COUNT_OF(others) - 1)]);
        else
            *at++ = "tnbu/ 0]!#~"[random_between(0, 10)];
    }
    return at;
}

/* Gives the place where reading stopped. */
static size_t check(td_string text) {
    json_error_t problem;
    json_t *expected = json_loadb(text.bytes, text.size, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &problem);
    td_json json = td_json_open(before_fence(text), &arena, &err);
    td_string content;
    assert_int_equal(td_json_string(&json, NULL, &content), expected ? TD_OK : TD_ERR_MALFORMED);
    if (expected) {
        assert_int_equal(content.size, json_string_length(expected));
        assert_memory_equal(content.bytes, json_string_value(expected), content.size);
        assert_int_equal(json.at - json.begin, problem.position);
    }
    json_decref(expected);
    return (size_t)(json.at - json.begin);
}

static void random_strings_match(void **state) {
    (void)state;
    for (int round = 0; round < 5000; round++) {
        char text[ROOM] = "\"";
        char *end = stpcpy(random_content(text + 1, random_between(0, LONGEST)), "\"");
        if (round % 2) end = random_content(stpcpy(end, ",\""), random_between(0, 100));
        check(td_span(text, end));
    }
}

static void a_fault_is_found_in_its_place(void **state) {
    (void)state;
    static const char *const faults[] = {"\t", "\x1F", "\\x", "\\u12 ", "\\\xF4", "\\\t", "\xFF", "\x80"};
    for (int round = 0; round < 5000; round++) {
        char text[ROOM] = "\"";
        char *fault = random_content(text + 1, random_between(0, LONGEST));
        char *end = stpcpy(fault, faults[random_between(0, COUNT_OF(faults) - 1)]);
        end = stpcpy(random_content(end, random_between(0, 200)), "\"");
        assert_int_equal(check(td_span(text, end)), fault - text);
    }
}

static void a_string_may_be_cut_anywhere(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        char text[ROOM] = "\"";
        char *end = random_content(text + 1, LONGEST);
        for (; end > text; end--) check(td_span(text, end));
    }
}

static void a_long_string_is_the_same_across_polls(void **state) {
    (void)state;
    static char text[FENCED_BYTES];
    for (size_t shift = 0; shift < 3; shift++) {
        char *end = stpcpy(text, "\"\\t");
        end = mempcpy(end, "aa", shift);
        while (end - text < 600000) end = stpcpy(end, "a\\\\");
        check(td_span(text, stpcpy(end, "\"")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_strings_match),
        ARENA_TEST(a_fault_is_found_in_its_place),
        ARENA_TEST(a_string_may_be_cut_anywhere),
        ARENA_TEST(a_long_string_is_the_same_across_polls),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
