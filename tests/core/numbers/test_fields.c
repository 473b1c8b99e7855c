/* Short integer fields, against strtoll. */
#include "core/numbers/fields.h"
#include "tests/core/kernels/harness.h"
#include "tests/support/fenced.h"

enum { LONGEST = 11, IF_EMPTY = -77 };

/* Whether the field is of the form that must be read. */
static bool expected_value(td_string field, td_field_rules rules, int64_t *value) {
    *value = rules.if_empty;
    if (field.size == 0) return rules.allows_empty;
    if (field.size > 8) return false;
    char text[9] = {0};
    memcpy(text, field.bytes, field.size);
    size_t signs = rules.base == 10 && text[0] == '-';
    size_t digits = strspn(text + signs, rules.base == 10 ? "0123456789" : "0123456789abcdefABCDEF");
    *value = strtoll(text, NULL, (int)rules.base);
    return digits > 0 && signs + digits == field.size && *value <= rules.most;
}

static void check(const td_string *fields, size_t count, td_field_rules rules) {
    buffer out = guarded_output(count * sizeof(int64_t), 0);
    int64_t *values = (int64_t *)out.data;
    uint64_t left = td_read_short_fields(fields, count, rules, values), expected_left = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t expected;
        if (expected_value(fields[i], rules, &expected))
            assert_int_equal(values[i], expected);
        else
            expected_left |= 1ULL << i;
    }
    assert_int_equal(left, expected_left);
    check_guards_and_free(out);
}

static td_field_rules random_rules(unsigned base) {
    return (td_field_rules){base, random_between(0, 1) ? INT32_MAX : INT64_MAX, random_between(0, 1), IF_EMPTY};
}

static td_string random_field(char *text, size_t size, unsigned base) {
    for (size_t i = 0; i < size; i++) text[i] = "0123456789abcdefABCDEF"[random_between(0, base == 10 ? 9 : 21)];
    if (random_between(0, 3) == 0) text[0] = '-';
    if (random_between(0, 7) == 0) text[random_between(0, LONGEST - 1)] = (char)random_bits();
    return (td_string){text, size};
}

static void random_batches_match(void **state) {
    (void)state;
    for (int round = 0; round < 6000; round++) {
        td_field_rules rules = random_rules(round % 2 ? 10 : 16);
        bool like_hashed_ids = round % 3 == 0;
        char texts[TD_FIELD_BATCH][LONGEST];
        td_string fields[TD_FIELD_BATCH];
        size_t count = random_between(1, TD_FIELD_BATCH);
        for (size_t i = 0; i < count; i++) {
            size_t size = like_hashed_ids ? 8 * random_between(0, 1) : random_between(0, LONGEST);
            fields[i] = random_field(texts[i], size, rules.base);
        }
        size_t first = random_between(0, count - 1), last = random_between(0, count - 1);
        fields[first] = after_fence(fields[first]);
        fields[last] = before_fence(fields[last]);
        check(fields, count, rules);
    }
}

static void every_byte_is_judged_in_every_place(void **state) {
    (void)state;
    for (size_t size = 1; size <= 8; size++)
        for (size_t place = 0; place < size; place++)
            for (int byte = 0; byte < 256; byte++) {
                char text[] = "19090919";
                text[place] = (char)byte;
                td_string fields[9]; /* whole vectors, and one more */
                for (size_t i = 0; i < COUNT_OF(fields); i++) fields[i] = (td_string){text, size};
                check(fields, COUNT_OF(fields), random_rules(10));
                check(fields, COUNT_OF(fields), random_rules(16));
            }
}

static void a_long_field_is_left_whatever_its_size(void **state) {
    (void)state;
    static char digits[600];
    memset(digits, '1', sizeof digits);
    for (size_t size = 9; size <= sizeof digits; size++) {
        td_string fields[9], field = before_fence((td_string){digits, size});
        for (size_t i = 0; i < COUNT_OF(fields); i++) fields[i] = field;
        check(fields, COUNT_OF(fields), random_rules(10));
        check(fields, COUNT_OF(fields), random_rules(16));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_batches_match),
        cmocka_unit_test(every_byte_is_judged_in_every_place),
        cmocka_unit_test(a_long_field_is_left_whatever_its_size),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
