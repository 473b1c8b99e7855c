/* Number text, against the C library. */
#include "core/numbers/single.h"
#include "tests/support/random.h"
#include "tests/support/testing.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int significant_digits(const char *text) {
    int count = 0, through_last_nonzero = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        if (*text > '0') through_last_nonzero = count;
    }
    return through_last_nonzero;
}

static double reference_parse(const char *text, bool single) {
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

static void check_float(double value, bool single) {
    if (!isfinite(value)) return;
    char text[TD_NUMBER_ROOM], shorter[64];
    char *end = single ? td_format_float32(text, (float)value) : td_format_float64(text, value);
    *end = '\0';
    assert_non_null(strpbrk(text, ".e"));
    if (reference_parse(text, single) != value) fail_msg("%a became %s", value, text);
    float narrow;
    double wide;
    assert_ptr_equal(single ? td_parse_float32(text, end, &narrow) : td_parse_float64(text, end, &wide), end);
    assert_true((single ? narrow : wide) == value);
    if (significant_digits(text) < 2) return;
    (void)snprintf(shorter, sizeof shorter, "%.*e", significant_digits(text) - 2, value);
    if (reference_parse(shorter, single) == value) fail_msg("%s could be %s", text, shorter);
}

static void floats_are_shortest_and_read_back(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 30000; round++) {
        union {
            uint64_t bits;
            double wide;
            float narrow;
        } any = {random_bits(&seed)};
        double everyday = (double)(any.bits >> random_below(&seed, 64)) / pow(10, (double)random_below(&seed, 24));
        check_float(any.wide, false);
        check_float(any.narrow, true);
        check_float(-everyday, false);
        check_float((float)everyday, true);
    }
}

static void integers_match_printf(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        uint64_t bits = random_bits(&seed) >> round % 64;
        char text[TD_NUMBER_ROOM], wanted[32];
        *td_format_uint64(text, bits) = '\0';
        (void)snprintf(wanted, sizeof wanted, "%" PRIu64, bits);
        assert_string_equal(text, wanted);
        *td_format_int64(text, (int64_t)-bits) = '\0';
        (void)snprintf(wanted, sizeof wanted, "%" PRId64, (int64_t)-bits);
        assert_string_equal(text, wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(floats_are_shortest_and_read_back),
                                       cmocka_unit_test(integers_match_printf)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
