#include "core/kernels/reduce.h"
#include "tests/core/kernels/harness.h"

#include <math.h>

enum { SEGMENTS = 4, MOST_ELEMENTS = 1 << 17, MOST_WIDTH = 70 };

static float floats[MOST_ELEMENTS];
static int16_t integers[MOST_ELEMENTS];

/* Lengths from none to more than a tile, and widths on both sides of a vector's. */
static td_reduction random_reduction(td_dtype dtype, td_reducer reducer, int64_t *offsets, const void *empty) {
    size_t width = random_bits() % 2 ? 1 : random_between(2, MOST_WIDTH);
    offsets[0] = 0;
    for (size_t i = 0; i < SEGMENTS; i++) {
        size_t longest = random_bits() % 4 ? 200 : MOST_ELEMENTS / SEGMENTS / width;
        offsets[i + 1] = offsets[i] + (int64_t)(random_bits() % 8 ? random_between(1, longest) : 0);
    }
    return (td_reduction){reducer, dtype, SEGMENTS, offsets, .width = width, .empty = empty};
}

static float fold_floats(td_reducer reducer, const float *x, size_t length, size_t stride) {
    float sum = 0, max = x[0], min = x[0];
    for (size_t i = 0; i < length; i++) {
        float next = x[i * stride];
        if (!isnan(sum)) sum += next;
        if (next > max || isnan(next)) max = next;
        if (next < min || isnan(next)) min = next;
    }
    const float results[] = {[TD_REDUCE_SUM] = sum,
                             [TD_REDUCE_MEAN] = sum / (float)length,
                             [TD_REDUCE_SQRTN] = sum / sqrtf((float)length),
                             [TD_REDUCE_MAX] = max,
                             [TD_REDUCE_MIN] = min};
    return results[reducer];
}

static void floats_fold_in_order_to_the_bit(void **state) {
    (void)state;
    /* Sums that depend on their order, extremes that are zeros of both signs, and NaNs of both signs. */
    static const float pools[][4] = {
        {0.1F, -3, 1e6F, 7.7F}, {0.0F, -0.0F, -1, -2}, {0.0F, -0.0F, 1, 2}, {NAN, -NAN, 1, 2}};
    const float empty = 9;
    for (size_t round = 0; round < 200; round++) {
        int64_t offsets[SEGMENTS + 1];
        td_reduction job = random_reduction(TD_FLOAT32, (td_reducer)(round % 5), offsets, &empty);
        for (size_t i = 0; i < (size_t)offsets[SEGMENTS] * job.width; i++)
            floats[i] = pools[round % 4][random_bits() % 4];
        buffer output = guarded_output(SEGMENTS * job.width * sizeof(float), random_misalignment(sizeof(float)));
        assert_true(td_reduce(output.data, floats, &job));
        for (size_t i = 0; i < SEGMENTS * job.width; i++) {
            size_t first = (size_t)offsets[i / job.width], length = (size_t)offsets[i / job.width + 1] - first;
            const float *column = floats + first * job.width + i % job.width;
            float want = length ? fold_floats(job.reducer, column, length, job.width) : empty;
            assert_memory_equal(output.data + i * sizeof want, &want, sizeof want);
        }
        check_guards_and_free(output);
    }
}

static void even_segments_of_integers_wrap(void **state) {
    (void)state;
    enum { LENGTH = 1000, WIDTH = 3 };
    int64_t sums[SEGMENTS][WIDTH] = {0};
    for (size_t i = 0; i < (size_t)SEGMENTS * LENGTH * WIDTH; i++) {
        integers[i] = (int16_t)random_bits();
        sums[i / WIDTH / LENGTH][i % WIDTH] += integers[i];
    }
    int16_t got[SEGMENTS][WIDTH];
    assert_true(
        td_reduce(got, integers, &(td_reduction){TD_REDUCE_SUM, TD_INT16, SEGMENTS, .length = LENGTH, .width = WIDTH}));
    for (size_t i = 0; i < SEGMENTS; i++)
        for (size_t j = 0; j < WIDTH; j++) assert_int_equal(got[i][j], (int16_t)sums[i][j]);
}

static bool stop_at_once(void *told, size_t elements) {
    *(size_t *)told += elements;
    return false;
}

static void one_long_segment_can_be_stopped(void **state) {
    (void)state;
    size_t told = 0;
    float sum;
    td_reduction job = {TD_REDUCE_SUM,           TD_FLOAT32,      1, .length = MOST_ELEMENTS, .width = 1,
                        .proceed = stop_at_once, .context = &told};
    assert_false(td_reduce(&sum, floats, &job));
    assert_in_range(told, 1, MOST_ELEMENTS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_fold_in_order_to_the_bit),
        cmocka_unit_test(even_segments_of_integers_wrap),
        cmocka_unit_test(one_long_segment_can_be_stopped),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
