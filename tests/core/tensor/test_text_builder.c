#include "core/numbers/single.h"
#include "core/tensor/text_builder.h"
#include "tests/core/tensor/arena_fixture.h"

#include <stdio.h>

static void assert_text(td_string text, const char *expected) {
    assert_non_null(text.bytes);
    assert_int_equal(text.size, strlen(expected));
    assert_memory_equal(text.bytes, expected, text.size);
}

static void empty_strings_have_an_address_and_take_no_memory(void **state) {
    (void)state;
    td_text_builder text = td_text_builder_make(&arena, &err);
    assert_text(td_text_finish(&text), "");
    assert_int_equal(td_text_append(&text, td_str("")), TD_OK);
    assert_text(td_text_finish(&text), "");
    assert_int_equal(arena.used, 0);
}

static void finished_strings_outlast_growth_and_waste_little(void **state) {
    (void)state;
    enum { COUNT = 200000 };
    static td_string strings[COUNT];
    td_text_builder text = td_text_builder_make(&arena, &err);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(td_text_append(&text, td_str("id-")), TD_OK);
        assert_int_equal(td_text_reserve(&text, TD_NUMBER_ROOM), TD_OK);
        td_text_advance_to(&text, td_format_int64(text.at, i));
        strings[i] = td_text_finish(&text);
    }
    size_t total = 0;
    for (int i = 0; i < COUNT; i++) {
        char expected[16];
        total += (size_t)snprintf(expected, sizeof expected, "id-%d", i);
        assert_text(strings[i], expected);
    }
    assert_in_range(arena.used, total, total + total / 4);
}

static void a_string_grows_byte_by_byte_in_linear_memory(void **state) {
    (void)state;
    enum { SIZE = 3 << 20 };
    td_text_builder text = td_text_builder_make(&arena, &err);
    for (size_t i = 0; i < SIZE; i++) {
        char byte = (char)(i % 251);
        assert_int_equal(td_text_append(&text, (td_string){&byte, 1}), TD_OK);
    }
    td_string made = td_text_finish(&text);
    assert_int_equal(made.size, SIZE);
    for (size_t i = 0; i < SIZE; i++) assert_int_equal((unsigned char)made.bytes[i], i % 251);
    assert_in_range(arena.used, SIZE, 4 * SIZE);
}

static void a_huge_piece_takes_only_its_size(void **state) {
    (void)state;
    static char huge[LIMIT / 4 * 3];
    memset(huge, 'x', sizeof huge);
    td_text_builder text = td_text_builder_make(&arena, &err);
    assert_int_equal(td_text_append(&text, td_str("<")), TD_OK);
    assert_int_equal(td_text_append(&text, (td_string){huge, sizeof huge}), TD_OK);
    td_string large = td_text_finish(&text);
    assert_int_equal(td_text_append(&text, td_str("after")), TD_OK);
    assert_text(td_text_finish(&text), "after");
    assert_int_equal(large.size, sizeof huge + 1);
    assert_int_equal(large.bytes[0], '<');
    assert_memory_equal(large.bytes + 1, huge, sizeof huge);
}

static void room_past_the_limit_is_refused_and_harms_nothing(void **state) {
    (void)state;
    td_text_builder text = td_text_builder_make(&arena, &err);
    assert_int_equal(td_text_append(&text, td_str("kept")), TD_OK);
    size_t used = arena.used;
    assert_int_equal(td_text_reserve(&text, LIMIT), TD_ERR_TOO_LARGE);
    assert_int_equal(td_text_reserve(&text, SIZE_MAX), TD_ERR_TOO_LARGE);
    assert_int_equal(arena.used, used);
    assert_text(td_text_finish(&text), "kept");
}

static void many_strings_stop_near_the_limit(void **state) {
    (void)state;
    static const char piece[100];
    td_text_builder text = td_text_builder_make(&arena, &err);
    td_status status = TD_OK;
    size_t made = 0;
    while (status == TD_OK && made <= LIMIT) {
        status = td_text_append(&text, (td_string){piece, sizeof piece});
        made += td_text_finish(&text).size;
    }
    assert_int_equal(status, TD_ERR_TOO_LARGE);
    assert_in_range(made, LIMIT - LIMIT / 16, LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(empty_strings_have_an_address_and_take_no_memory),
        ARENA_TEST(finished_strings_outlast_growth_and_waste_little),
        ARENA_TEST(a_string_grows_byte_by_byte_in_linear_memory),
        ARENA_TEST(a_huge_piece_takes_only_its_size),
        ARENA_TEST(room_past_the_limit_is_refused_and_harms_nothing),
        ARENA_TEST(many_strings_stop_near_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
