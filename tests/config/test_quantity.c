#include "config/quantity.h"
#include "tests/config/fixture.h"

static void assert_reads(td_quantity_parser *parse, const char *text, uint64_t want) {
    uint64_t value;
    td_error err;
    if (parse(td_str(text), &value, &err) != TD_OK)
        fail_msg("\"%s\" is refused: %s", text, td_error_message(&err).text);
    assert_int_equal(value, want);
}

static void assert_refuses(td_quantity_parser *parse, const char *text, const char *cause) {
    uint64_t value;
    td_error err;
    if (parse(td_str(text), &value, &err) == TD_OK) fail_msg("\"%s\" is accepted", text);
    assert_mentions(td_error_message(&err).text, cause);
}

static void counts_are_digits_alone(void **state) {
    (void)state;
    assert_reads(td_parse_count, "0", 0);
    assert_reads(td_parse_count, "010", 10);
    assert_reads(td_parse_count, " 8080\r", 8080);
    assert_reads(td_parse_count, "18446744073709551615", UINT64_MAX);
    assert_refuses(td_parse_count, "18446744073709551616", "too large");
    const char *const wrong[] = {"", "-1", "+1", "1.0", "1,000", "1 000", "0x10", "1e3", "4k", "many"};
    for (size_t i = 0; i < COUNT(wrong); i++) assert_refuses(td_parse_count, wrong[i], "whole number");
}

static void sizes_take_binary_and_decimal_units(void **state) {
    (void)state;
    assert_reads(td_parse_size, "65536", 65536);
    assert_reads(td_parse_size, "12B", 12);
    assert_reads(td_parse_size, "64MiB", 67108864);
    assert_reads(td_parse_size, "64 mib", 67108864);
    assert_reads(td_parse_size, "64Mi", 67108864);
    assert_reads(td_parse_size, "64MB", 64000000);
    assert_reads(td_parse_size, "3KB", 3000);
    assert_reads(td_parse_size, "1.5GiB", 1610612736);
    assert_reads(td_parse_size, ".25KiB", 256);
    assert_reads(td_parse_size, "0.0009765625000000000000000TiB", 1073741824);
    assert_reads(td_parse_size, "2TB", 2000000000000);
}

static void doubtful_sizes_are_refused(void **state) {
    (void)state;
    assert_refuses(td_parse_size, "64M", "write MiB for a power of 1024, or MB");
    assert_refuses(td_parse_size, "1g", "write GiB");
    assert_refuses(td_parse_size, "0.1KiB", "whole number of bytes");
    assert_refuses(td_parse_size, "16777216TiB", "too large");
    assert_refuses(td_parse_size, "18446744073709551.616kB", "too large");
    const char *const wrong[] = {"", "MiB", "-1", "1.000", "1,5GB", "1.GB", "1e6", "64MiBs", "1 2"};
    for (size_t i = 0; i < COUNT(wrong); i++) assert_refuses(td_parse_size, wrong[i], "such as");
}

static void seconds_are_exact_to_the_millisecond(void **state) {
    (void)state;
    assert_reads(td_parse_milliseconds, "30", 30000);
    assert_reads(td_parse_milliseconds, "0.29", 290);
    assert_reads(td_parse_milliseconds, "1.5s", 1500);
    assert_reads(td_parse_milliseconds, "250ms", 250);
    assert_refuses(td_parse_milliseconds, "0.0001", "whole number of milliseconds");
    assert_refuses(td_parse_milliseconds, "18446744073709552", "too large");
    const char *const wrong[] = {"", "s", "-1", "0,5", "5m", "inf"};
    for (size_t i = 0; i < COUNT(wrong); i++) assert_refuses(td_parse_milliseconds, wrong[i], "seconds such as");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_digits_alone),
        cmocka_unit_test(sizes_take_binary_and_decimal_units),
        cmocka_unit_test(doubtful_sizes_are_refused),
        cmocka_unit_test(seconds_are_exact_to_the_millisecond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
