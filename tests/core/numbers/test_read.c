/* Lists of numbers, against the C library's values and jansson's grammar. */
#include "core/io/json/literal.h"
#include "core/numbers/read.h"
#include "tests/core/kernels/harness.h"
#include "tests/core/tensor/arena_fixture.h"
#include "tests/support/fenced.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum { MOST = 400, ITEM_ROOM = 160 };

typedef struct {
    char text[MOST * ITEM_ROOM];
    size_t size, count;
    const char *starts[MOST];
} lists;

static lists made;

static char *random_digits(char *at, size_t count) {
    for (size_t i = 0; i < count; i++) *at++ = (char)('0' + random_between(0, 9));
    return at;
}

static char *random_integer(char *at, size_t most_digits) {
    size_t count = random_between(0, most_digits);
    *at++ = (char)(count ? '0' + random_between(1, 9) : '0');
    return random_digits(at, count ? count - 1 : 0);
}

/* Near or at the middle of two neighbouring floats, where the last digits decide. */
static char *random_tie(char *at, td_dtype dtype) {
    long double low = ldexpl((long double)(random_bits() << 21 | random_bits() >> 11), -(int)random_between(8, 70));
    low = dtype == TD_FLOAT32 ? (float)low : (double)low;
    long double high = dtype == TD_FLOAT32 ? nextafterf((float)low, INFINITY) : nextafter((double)low, INFINITY);
    return at + sprintf(at, "%.*Lf", (int)random_between(1, 40), (low + high) / 2);
}

static char *random_float(char *at, td_dtype dtype) {
    if (random_between(0, 3) == 0) return random_tie(at, dtype);
    at = random_integer(at, random_between(0, 7) ? 2 : 15);
    if (random_between(0, 7) == 0) return at;
    *at++ = '.';
    for (size_t zeros = random_between(0, 7) ? 0 : random_between(0, 20); zeros; zeros--) *at++ = '0';
    return random_digits(at, random_between(1, 20));
}

static char *random_number(char *at, td_dtype dtype) {
    static const size_t safe_digits[] = {[1] = 2, [2] = 4, [4] = 9, [8] = 18};
    if (!td_dtype_in(dtype, TD_UNSIGNED) && random_between(0, 2) == 0) *at++ = '-';
    if (td_dtype_in(dtype, TD_FLOATS)) return random_float(at, dtype);
    return random_integer(at, safe_digits[td_dtype_size(dtype)]);
}

/* Rows of any length, in one of the layouts that people send, and then the rest of a body. */
static void make_lists(td_dtype dtype, size_t padding) {
    static const char *const commas[] = {",", ", ", ",\r\n\t", " , "}, *const breaks[] = {"],[", "], [], [", " ]\n,[ "};
    const char *comma = commas[random_between(0, 3)], *row_break = breaks[random_between(0, 2)];
    char *at = stpcpy(made.text, "[[");
    made.count = random_between(1, MOST);
    for (size_t i = 0; i < made.count; i++) {
        if (i) at = stpcpy(at, random_between(0, 15) ? comma : row_break);
        made.starts[i] = at;
        at = random_number(at, dtype);
    }
    at = stpcpy(at, "]]");
    for (size_t i = 0; i < padding; i += 3) at = stpcpy(at, ",77");
    made.size = (size_t)(at - made.text);
}

static void check_values(td_dtype dtype, const uint8_t *values, size_t count) {
    size_t size = td_dtype_size(dtype);
    for (size_t i = 0; i < count; i++) {
        float single = strtof(made.starts[i], NULL);
        double wide = strtod(made.starts[i], NULL);
        int64_t integer = strtoll(made.starts[i], NULL, 10);
        const void *expected = dtype == TD_FLOAT32 ? (void *)&single : dtype == TD_FLOAT64 ? (void *)&wide : &integer;
        if (memcmp(values + i * size, expected, size) != 0) fail_msg("%s %.60s", td_dtype_name(dtype), made.starts[i]);
    }
}

static td_dtype random_dtype(void) {
    static const td_dtype floats[] = {TD_FLOAT32, TD_FLOAT64};
    return random_between(0, 1) ? floats[random_between(0, 1)] : (td_dtype)random_between(TD_INT8, TD_UINT64);
}

/* By batches alone. Returns how many were read. */
static size_t read_batches(td_dtype dtype, size_t most) {
    td_string text = before_fence((td_string){made.text, made.size});
    td_list_cursor cursor = {text.bytes, text.bytes + text.size};
    buffer out = guarded_output(most * td_dtype_size(dtype), 0);
    size_t count = td_read_numbers(&cursor, dtype, out.data, most);
    check_values(dtype, out.data, count);
    check_guards_and_free(out);
    return count;
}

static void batches_take_every_usual_number(void **state) {
    (void)state;
    for (int round = 0; round < 1500; round++) {
        td_dtype dtype = random_dtype();
        make_lists(dtype, 100);
        size_t most = round % 2 ? made.count : random_between(1, made.count);
        assert_int_equal(read_batches(dtype, most), most);
    }
}

static void a_batch_stops_at_what_its_dtype_does_not_hold(void **state) {
    (void)state;
    static const struct {
        td_dtype dtype;
        const char *last_held, *first_not;
    } edges[] = {
        {TD_INT8, "127", "128"},
        {TD_INT8, "-128", "-129"},
        {TD_UINT8, "255", "256"},
        {TD_UINT16, "-0", "-1"},
        {TD_INT32, "-2147483648", "2147483648"},
        {TD_UINT32, "4294967295", "4294967296"},
        {TD_INT64, "9223372036854775807", "9223372036854775808"},
        {TD_INT64, "-9223372036854775808", "-9223372036854775809"},
        {TD_UINT64, "1", "18446744073709551616"},
        {TD_INT64, "1", "1.0"},
        {TD_FLOAT64, "999999999999999", "9007199254740993"},
    };
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        made.size = (size_t)sprintf(made.text, "[%s,%s,1]%100s", edges[i].last_held, edges[i].first_not, "");
        made.starts[0] = made.text + 1;
        assert_int_equal(read_batches(edges[i].dtype, 3), 1);
    }
}

/* By the whole reader, with nothing readable after the text. Gives NULL if it refuses. */
static const uint8_t *read_literal(td_dtype dtype) {
    static uint64_t values[2 * MOST];
    td_json json = td_json_open(before_fence((td_string){made.text, made.size}), &arena, &err);
    td_literal literal;
    bool read = td_literal_scan(&json, &td_place_inputs, &literal) == TD_OK && td_json_finish(&json) == TD_OK &&
                td_literal_read(&literal, &td_place_inputs, dtype, 0, values, &arena, &err) == TD_OK;
    td_arena_release(&arena);
    arena = td_arena_make(&memory, LIMIT);
    return read ? (const uint8_t *)values : NULL;
}

static void whole_lists_match(void **state) {
    (void)state;
    for (int round = 0; round < 500; round++) {
        td_dtype dtype = random_dtype();
        make_lists(dtype, 0);
        const uint8_t *values = read_literal(dtype);
        assert_non_null(values);
        check_values(dtype, values, made.count);
    }
}

static void what_is_not_json_is_refused(void **state) {
    (void)state;
    static const char slips[] = "--..00,,  []+e/\x01\x0B\xA0x";
    size_t refused = 0;
    for (int round = 0; round < 6000; round++) {
        td_dtype dtype = random_dtype();
        make_lists(dtype, 0);
        size_t place = random_between(0, made.size - 1);
        for (size_t i = place; i < place + random_between(1, 2) && i < made.size; i++)
            made.text[i] = slips[random_between(0, sizeof slips - 2)];
        json_error_t problem;
        json_t *parsed = json_loadb(made.text, made.size, JSON_DECODE_INT_AS_REAL, &problem);
        if (!parsed && read_literal(dtype)) fail_msg("%s near %.40s", problem.text, made.text + place);
        refused += !parsed;
        json_decref(parsed);
    }
    assert_true(refused > 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_take_every_usual_number),
        cmocka_unit_test(a_batch_stops_at_what_its_dtype_does_not_hold),
        ARENA_TEST(whole_lists_match),
        ARENA_TEST(what_is_not_json_is_refused),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
