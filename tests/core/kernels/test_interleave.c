#include "tests/core/kernels/harness.h"

enum { MOST_SOURCES = 600 };

static void check_at(size_t count, size_t rows, size_t row_bytes, size_t misalignment) {
    buffer inputs[MOST_SOURCES];
    const void *sources[MOST_SOURCES];
    for (size_t i = 0; i < count; i++) {
        inputs[i] = random_input(rows * row_bytes, 1);
        sources[i] = inputs[i].data;
    }
    buffer dst = guarded_output(count * rows * row_bytes, misalignment);
    td_interleave(dst.data, sources, count, rows, row_bytes);
    for (size_t i = 0; i < count; i++) {
        for (size_t row = 0; row < rows; row++)
            if (memcmp(dst.data + (row * count + i) * row_bytes, inputs[i].data + row * row_bytes, row_bytes) != 0)
                fail_msg("row %zu of source %zu is wrong (%zu x %zu x %zu)", row, i, count, rows, row_bytes);
        free(inputs[i].allocation);
    }
    check_guards_and_free(dst);
}

static void check(size_t count, size_t rows, size_t row_bytes) {
    check_at(count, rows, row_bytes, random_misalignment(1));
}

static void single_elements_from_any_number_of_sources(void **state) {
    (void)state;
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        for (size_t count = 1; count <= 34; count++) {
            check(count, random_between(1, 20), widths[w]);
            check(count, random_between(64, 1200), widths[w]);
        }
        check(MOST_SOURCES, 300, widths[w]);
    }
}

static void rows_of_every_size(void **state) {
    (void)state;
    for (size_t bytes = 1; bytes <= 2200; bytes += bytes < 140 ? 1 : 103) {
        check(random_between(1, 40), 1, bytes);
        check(random_between(2, 8), random_between(2, 300), bytes);
        check(random_between(9, 40), random_between(2, 30), bytes);
    }
}

static void outputs_large_enough_to_stream(void **state) {
    (void)state;
    check_at(3, 11001, 272, 16);
    check_at(3, 11001, 272, 8);
    check(131, 8101, 8);
}

static void no_bytes_however_large_the_other_extents(void **state) {
    (void)state;
    buffer dst = guarded_output(0, 0);
    const void *sources[] = {dst.data, dst.data};
    td_interleave(dst.data, sources, 2, SIZE_MAX, 0);
    td_interleave(dst.data, sources, 2, 0, SIZE_MAX);
    td_interleave(dst.data, sources, 0, SIZE_MAX, SIZE_MAX);
    check_guards_and_free(dst);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_elements_from_any_number_of_sources),
        cmocka_unit_test(rows_of_every_size),
        cmocka_unit_test(outputs_large_enough_to_stream),
        cmocka_unit_test(no_bytes_however_large_the_other_extents),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
