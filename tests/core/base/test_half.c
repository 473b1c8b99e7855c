#include "core/base/half.h"
#include "tests/support/testing.h"

#include <math.h>

enum { SIGN = 0x8000, HALF_INFINITY = 0x7C00 };

/* IEEE 754's definition, for a positive half; infinity counts as 65536. */
static double magnitude(int half) {
    return half < 1024 ? ldexp(half, -24) : ldexp(1024 + half % 1024, half / 1024 - 25);
}

static void every_half_widens_and_comes_back(void **state) {
    (void)state;
    for (int half = 0; half <= UINT16_MAX; half++) {
        double value = td_half_to_float((uint16_t)half);
        int positive = half & ~SIGN;
        assert_int_equal(td_half_from_float(td_half_to_float((uint16_t)half)), half);
        assert_int_equal(signbit(value) != 0, half >= SIGN);
        if (positive > HALF_INFINITY) {
            assert_true(isnan(value) && (td_half_from_double(value) & ~SIGN) > HALF_INFINITY);
            continue;
        }
        assert_true(fabs(value) == (positive == HALF_INFINITY ? INFINITY : magnitude(positive)));
        assert_int_equal(td_half_from_double(value), half);
    }
}

static void every_midpoint_rounds_to_even(void **state) {
    (void)state;
    for (int half = 0; half < HALF_INFINITY; half++) {
        double middle = (magnitude(half) + magnitude(half + 1)) / 2;
        assert_int_equal(td_half_from_double(nextafter(middle, 0)), half);
        assert_int_equal(td_half_from_double(middle), half + half % 2);
        assert_int_equal(td_half_from_double(nextafter(middle, INFINITY)), half + 1);
        assert_int_equal(td_half_from_float(nextafterf((float)middle, 0)), half);
        assert_int_equal(td_half_from_float((float)middle), half + half % 2);
        assert_int_equal(td_half_from_float(nextafterf((float)middle, INFINITY)), half + 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_half_widens_and_comes_back),
                                       cmocka_unit_test(every_midpoint_rounds_to_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
