/* The search for bad rows finds exactly those, and its work is linear whatever its hints are worth. */
#include "core/rows/rejections.h"
#include "tests/support/testing.h"

enum { ROWS = 20000 };

typedef enum { NO_HINT, FIRST_BAD_ROW, LAST_BAD_ROW, ALWAYS_THE_SECOND_ROW, HINT_KINDS } hint_kind;

typedef struct {
    int64_t period; /* the last row of each is bad */
    hint_kind hints;
    int64_t next, rejected, work;
} trial;

static bool is_bad(const trial *t, int64_t row) {
    return row % t->period == t->period - 1;
}

static td_status attempt(void *context, int64_t first, int64_t end, int64_t *suspect) {
    trial *t = context;
    assert_int_equal(first, t->next);
    t->work += end - first;
    int64_t first_bad = first + t->period - 1 - first % t->period;
    if (first_bad >= end) {
        t->next = end;
        return TD_OK;
    }
    const int64_t hints[HINT_KINDS] = {-1, first_bad, end - end % t->period - 1, first + 1};
    *suspect = hints[t->hints];
    return TD_ERR_VALUE;
}

static td_status reject(void *context, int64_t row, td_status status) {
    trial *t = context;
    assert_true(status == TD_ERR_VALUE && row == t->next && is_bad(t, row));
    t->next++;
    t->rejected++;
    return TD_OK;
}

static void every_bad_row_is_found_in_linear_work(void **state) {
    (void)state;
    enum { MOST_WORK_PER_ROW = 40 };
    const int64_t periods[] = {1, 2, 10, 17, 1000, ROWS};
    for (size_t i = 0; i < sizeof periods / sizeof *periods; i++) {
        for (hint_kind hints = NO_HINT; hints < HINT_KINDS; hints++) {
            trial t = {periods[i], hints};
            int64_t suspect = -1;
            assert_int_equal(attempt(&t, 0, ROWS, &suspect), TD_ERR_VALUE);
            assert_int_equal(td_search_rows(&(td_search){attempt, reject, &t}, ROWS, suspect), TD_OK);
            assert_int_equal(t.next, ROWS);
            assert_int_equal(t.rejected, ROWS / t.period);
            if (t.work > (int64_t)ROWS * MOST_WORK_PER_ROW)
                fail_msg("period %ld, hints %d: %ld a row", (long)t.period, hints, (long)(t.work / ROWS));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_bad_row_is_found_in_linear_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
