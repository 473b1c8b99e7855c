#include "core/memory/work.h"
#include "tests/support/testing.h"

static td_error err;

static void charges_stop_at_the_allowance_and_never_wrap(void **state) {
    (void)state;
    td_work work = td_work_make("the limit");
    work.allowance = 100;
    assert_int_equal(td_work_charge(&work, 100, &err), TD_OK);
    assert_int_equal(td_work_charge(&work, 1, &err), TD_DEFERRED);
    assert_int_equal(td_work_charge(&work, UINT64_MAX - 100, &err), TD_DEFERRED);
}

static void a_job_slower_than_it_declared_is_deferred(void **state) {
    (void)state;
    td_work work = td_work_make("the limit");
    td_work_allow(&work, 1000);
    assert_int_equal(td_work_poll(&work, &err), TD_OK);
    work.first_poll_ns -= 1000000; /* as if a millisecond had passed */
    assert_int_equal(td_work_poll(&work, &err), TD_DEFERRED);
    td_work_allow(&work, 1000);
    assert_int_equal(td_work_poll(&work, &err), TD_OK);
}

static void many_small_charges_see_the_deadline(void **state) {
    (void)state;
    td_work work = td_work_make("--patience");
    work.deadline_ns = 0;
    td_status status = TD_OK;
    for (int i = 0; i < 10000 && status == TD_OK; i++) status = td_work_charge(&work, 100, &err);
    assert_int_equal(status, TD_ERR_TIMEOUT);
    assert_string_equal(td_error_message(&err).text, "the request took longer than --patience");
}

/* Sets *leaves, if there is one, in the first tile. */
static td_status visit(size_t count, atomic_bool *leaves, size_t *visited) {
    td_work work = td_work_make("the limit");
    work.cancelled = leaves;
    *visited = 0;
    TD_WORK_TILES(tile, count, &work, &err) {
        assert_int_equal(tile.first, *visited);
        *visited = tile.end;
        if (leaves) *leaves = true;
    }
    return TD_OK;
}

static void tiles_cover_everything_unless_the_caller_leaves(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, TD_TILE, TD_TILE + 1, 3 * (size_t)TD_TILE};
    size_t visited;
    for (size_t i = 0; i < COUNT(counts); i++) {
        assert_int_equal(visit(counts[i], NULL, &visited), TD_OK);
        assert_int_equal(visited, counts[i]);
    }
    atomic_bool left = false;
    assert_int_equal(visit(3 * (size_t)TD_TILE, &left, &visited), TD_ERR_TIMEOUT);
    assert_int_equal(visited, TD_TILE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(charges_stop_at_the_allowance_and_never_wrap),
        cmocka_unit_test(a_job_slower_than_it_declared_is_deferred),
        cmocka_unit_test(many_small_charges_see_the_deadline),
        cmocka_unit_test(tiles_cover_everything_unless_the_caller_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
