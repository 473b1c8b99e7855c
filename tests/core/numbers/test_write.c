/* Batches of numbers, against Dragonbox one at a time and against printf. */
#include "core/base/double_bits.h"
#include "core/base/dtype.h"
#include "core/numbers/write.h"
#include "tests/core/kernels/harness.h"
#include "tests/support/fenced.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const td_separator separators[] = {{",", 1}, {"],[", 3}, {"]]]]]]],[[[[[[[", 15}};

static uint64_t random_word(void) {
    return random_bits() << 32 | random_bits();
}

static char *expected_text(char *out, td_dtype dtype, const void *values, size_t i) {
    if (dtype == TD_INT64) return out + sprintf(out, "%" PRId64, ((const int64_t *)values)[i]);
    if (dtype == TD_UINT64) return out + sprintf(out, "%" PRIu64, ((const uint64_t *)values)[i]);
    return td_write_number(out, dtype, values, i);
}

static void check(td_dtype dtype, const void *given, size_t count) {
    const void *values = before_fence((td_string){given, count * td_dtype_size(dtype)}).bytes;
    const td_separator *separator = &separators[random_between(0, 1) ? 0 : random_between(1, 2)];
    buffer out = guarded_output(sizeof(td_number_texts), 0);
    td_number_texts *texts = (td_number_texts *)out.data;
    td_write_numbers(texts, dtype, values, count, separator);
    assert_int_equal(texts->starts[0], 0);
    for (size_t i = 0; i < count; i++) {
        char expected[2 * TD_NUMBER_ROOM], actual[2 * TD_NUMBER_ROOM] = {0};
        stpcpy(expected_text(expected, dtype, values, i), separator->bytes);
        assert_in_range(texts->starts[i + 1] - texts->starts[i], 2, TD_LONGEST_NUMBER + separator->size);
        memcpy(actual, texts->text + texts->starts[i], texts->starts[i + 1] - texts->starts[i]);
        assert_string_equal(actual, expected);
    }
    check_guards_and_free(out);
}

static double random_float(size_t kind) {
    double sign = random_between(0, 1) ? 1 : -1;
    switch (kind) {
    case 0: return td_double_from_bits(random_word());
    case 1: return td_float_from_bits((uint32_t)random_bits());
    case 2: return sign * ldexp((double)(random_word() >> 11), -(int)random_between(0, 125));
    case 3: return sign * (double)random_between(0, 99999) / pow(10, (double)random_between(0, 12));
    case 4: return sign * ldexp((double)random_between(1, 4096), 30 - (int)random_between(0, 110)); /* many ties */
    case 5: return nextafter(pow(10, 17 - (double)random_between(0, 30)), random_between(0, 1) ? 0 : INFINITY);
    case 6: return sign * ldexp(1, 60 - (int)random_between(0, 160));
    default: return random_between(0, 30) ? (double)random_between(0, 9) : sign * (double)random_between(0, 20) / 2;
    }
}

static void floats_match(void **state) {
    (void)state;
    for (int round = 0; round < 6000; round++) {
        double wide[TD_WRITE_BATCH];
        float narrow[TD_WRITE_BATCH];
        size_t count = random_between(1, TD_WRITE_BATCH), kind = random_between(0, 8);
        bool has_runs = round % 4 == 0;
        for (size_t i = 0; i < count; i++) {
            bool repeats = has_runs && i > 0 && random_between(0, 15);
            wide[i] = repeats ? wide[i - 1] : random_float(kind < 8 ? kind : random_between(0, 7));
            narrow[i] = (float)wide[i];
        }
        check(TD_FLOAT64, wide, count);
        check(TD_FLOAT32, narrow, count);
    }
}

static void integers_match(void **state) {
    (void)state;
    for (int round = 0; round < 3000; round++) {
        uint64_t values[TD_WRITE_BATCH], power = (uint64_t)pow(10, (double)random_between(0, 19));
        size_t count = random_between(1, TD_WRITE_BATCH), least_shift = random_between(0, 63);
        for (size_t i = 0; i < count; i++) {
            values[i] = round % 3 ? random_word() >> random_between(least_shift, 63) : power - random_between(0, 1);
            if (round % 2 && random_between(0, 1)) values[i] = -values[i];
            if (round % 5 == 0 && i > 0 && random_between(0, 15)) values[i] = values[i - 1];
        }
        check(TD_INT64, values, count);
        check(TD_UINT64, values, count);
    }
    check(TD_INT64, (int64_t[]){INT64_MIN, INT64_MAX}, 2);
}

static void narrow_dtypes_match(void **state) {
    (void)state;
    for (td_dtype dtype = 0; dtype < TD_STRING; dtype++)
        for (int round = 0; round < 100; round++) {
            uint8_t bytes[8 * TD_WRITE_BATCH];
            for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)random_between(0, dtype == TD_BOOL ? 1 : 255);
            check(dtype, bytes, random_between(1, TD_WRITE_BATCH));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_match),
        cmocka_unit_test(integers_match),
        cmocka_unit_test(narrow_dtypes_match),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
