#include "core/tensor/ragged_builder.h"
#include "tests/core/tensor/arena_fixture.h"

static void assert_rows(const td_tensor *tensor, int64_t batch, const int64_t *offsets) {
    assert_true(tensor->ragged);
    assert_non_null(tensor->data);
    assert_int_equal(tensor->batch, batch);
    assert_int_equal(tensor->shape[0], offsets[batch]);
    assert_memory_equal(tensor->offsets, offsets, ((size_t)batch + 1) * sizeof *offsets);
}

static void declared_rows_keep_the_shape_of_their_items(void **state) {
    (void)state;
    td_tensor out, like = {.dtype = TD_INT16, .rank = 2, .shape = {99, 3}, .ragged = true, .batch = 3};
    td_ragged_builder rows;
    assert_int_equal(td_ragged_start_like(&rows, &like, &arena, &err), TD_OK);
    assert_true(td_ragged_declare_row(&rows, 2));
    assert_true(td_ragged_declare_row(&rows, 0));
    assert_true(td_ragged_declare_row(&rows, 5));
    assert_int_equal(td_ragged_allocate(&rows, &out), TD_OK);
    assert_rows(&out, 3, (const int64_t[]){0, 2, 2, 7});
    assert_int_equal(out.dtype, TD_INT16);
    assert_int_equal(out.rank, 2);
    assert_int_equal(out.shape[1], 3);
    assert_ptr_equal(td_ragged_row(&out, 2), (int16_t *)out.data + 6);
}

static void lengths_that_wrap_are_refused(void **state) {
    (void)state;
    td_tensor out;
    td_ragged_builder rows;
    assert_int_equal(td_ragged_start(&rows, TD_INT8, 3, &arena, &err), TD_OK);
    assert_true(td_ragged_declare_row(&rows, 2));
    assert_false(td_ragged_declare_row(&rows, UINT64_MAX));
    assert_false(td_ragged_declare_row(&rows, 1));
    assert_int_equal(td_ragged_allocate(&rows, &out), TD_ERR_TOO_LARGE);
}

static void rows_with_no_items_still_have_data(void **state) {
    (void)state;
    for (int64_t batch = 0; batch <= 2; batch++) {
        td_tensor out;
        td_ragged_builder rows;
        assert_int_equal(td_ragged_start(&rows, TD_STRING, batch, &arena, &err), TD_OK);
        for (int64_t row = 0; row < batch; row++) td_ragged_end_row(&rows);
        assert_int_equal(td_ragged_finish(&rows, &out), TD_OK);
        assert_rows(&out, batch, (const int64_t[]){0, 0, 0});
    }
}

/* Row r has r items, and the items count up from 0. */
static void appended_items_outlast_growth_and_old_room_is_released(void **state) {
    (void)state;
    enum { BATCH = 700 };
    td_tensor out;
    td_ragged_builder rows;
    assert_int_equal(td_ragged_start(&rows, TD_INT64, BATCH, &arena, &err), TD_OK);
    int64_t count = 0, offsets[BATCH + 1] = {0};
    for (int64_t row = 0; row < BATCH; row++) {
        for (int64_t i = 0; i < row; i++, count++) assert_int_equal(td_ragged_append(&rows, &count, 1), TD_OK);
        td_ragged_end_row(&rows);
        offsets[row + 1] = row * (row + 1) / 2;
    }
    assert_int_equal(td_ragged_finish(&rows, &out), TD_OK);
    assert_rows(&out, BATCH, offsets);
    for (int64_t i = 0; i < count; i++) assert_int_equal(((const int64_t *)out.data)[i], i);
    assert_in_range(arena.used, td_tensor_bytes(&out), td_tensor_bytes(&out) / 4 * 5);
}

static void many_items_are_appended_at_once_up_to_the_limit(void **state) {
    (void)state;
    static uint8_t pairs[100000][2];
    memset(pairs, 7, sizeof pairs);
    td_tensor out, like = {.dtype = TD_UINT8, .rank = 2, .shape = {0, 2}, .ragged = true, .batch = 1};
    td_ragged_builder rows;
    assert_int_equal(td_ragged_start_like(&rows, &like, &arena, &err), TD_OK);
    assert_int_equal(td_ragged_append(&rows, pairs, 100000), TD_OK);
    assert_int_equal(td_ragged_grow(&rows, LIMIT), TD_ERR_TOO_LARGE);
    assert_int_equal(td_ragged_grow(&rows, SIZE_MAX), TD_ERR_TOO_LARGE);
    td_ragged_end_row(&rows);
    assert_int_equal(td_ragged_finish(&rows, &out), TD_OK);
    assert_rows(&out, 1, (const int64_t[]){0, 100000});
    assert_memory_equal(out.data, pairs, sizeof pairs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(declared_rows_keep_the_shape_of_their_items),
        ARENA_TEST(lengths_that_wrap_are_refused),
        ARENA_TEST(rows_with_no_items_still_have_data),
        ARENA_TEST(appended_items_outlast_growth_and_old_room_is_released),
        ARENA_TEST(many_items_are_appended_at_once_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
