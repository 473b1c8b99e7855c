#include "core/tensor/index.h"
#include "tests/support/request.h"
#include "tests/support/testing.h"

#define VECTOR(type, array) (&(td_tensor){.dtype = (type), .rank = 1, .shape = {COUNT(array)}, .data = (array)})

static void finds_integers_by_value_not_by_bits(void **state) {
    (void)state;
    td_arena arena = td_arena_make(&test_service()->memory, 1 << 20);
    int64_t keys[1000], positions[3000], repeated;
    int16_t wanted[3000];
    for (int i = 0; i < 1000; i++) keys[i] = i * 3 - 1;
    for (int i = 0; i < 3000; i++) wanted[i] = (int16_t)(i - 1);
    td_index index;
    assert_int_equal(td_index_build(&index, VECTOR(TD_INT64, keys), &repeated, &arena, &(td_error){0}), TD_OK);
    assert_int_equal(repeated, -1);
    td_index_find_all(&index, VECTOR(TD_INT16, wanted), positions);
    for (int i = 0; i < 3000; i++) assert_int_equal(positions[i], i % 3 ? -1 : i / 3);
    uint64_t unsigned_keys[] = {UINT64_MAX, 2};
    td_index_find_all(&index, VECTOR(TD_UINT64, unsigned_keys), positions);
    assert_int_equal(positions[0], -1);
    assert_int_equal(positions[1], 1);
    td_arena_release(&arena);
}

static void finds_strings_and_the_first_repeat(void **state) {
    (void)state;
    td_arena arena = td_arena_make(&test_service()->memory, 1 << 20);
    td_string names[] = {{"a", 1}, {"", 0}, {"a\0", 2}, {"", 0}, {"a", 1}};
    td_index index;
    int64_t repeated;
    assert_int_equal(td_index_build_names(&index, names, 3, &repeated, &arena, &(td_error){0}), TD_OK);
    for (int i = 0; i < 3; i++) assert_int_equal(td_index_find(&index, names[i]), i);
    assert_int_equal(td_index_find(&index, td_str("A")), -1);
    assert_int_equal(td_index_build_names(&index, names, 5, &repeated, &arena, &(td_error){0}), TD_OK);
    assert_int_equal(repeated, 3);
    td_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_integers_by_value_not_by_bits),
                                       cmocka_unit_test(finds_strings_and_the_first_repeat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
