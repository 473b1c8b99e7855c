#include "tests/core/kernels/harness.h"

enum { LARGEST_BATCH = 1000 };

static td_sequences random_sequences(size_t batch, size_t longest, size_t row_bytes) {
    static int64_t offsets[LARGEST_BATCH + 1];
    for (size_t i = 0; i < batch; i++) offsets[i + 1] = offsets[i] + (int64_t)random_between(0, longest);
    return (td_sequences){offsets, batch, row_bytes};
}

static size_t total_bytes(td_sequences sequences) {
    return (size_t)sequences.offsets[sequences.batch] * sequences.row_bytes;
}

static void check_filled(const uint8_t *data, size_t bytes, const void *value, size_t width) {
    for (size_t at = 0; at < bytes; at += width)
        if (memcmp(data + at, value, width) != 0) fail_msg("byte %zu of %zu is wrong at width %zu", at, bytes, width);
}

static void check_fill(size_t width, size_t count, size_t misalignment) {
    buffer value = random_input(width, width);
    buffer dst = guarded_output(width * count, misalignment);
    td_fill(dst.data, value.data, width, count);
    check_filled(dst.data, dst.size, value.data, width);
    check_guards_and_free(dst);
    free(value.allocation);
}

static void check_pad(td_sequences sequences, td_padding padding, size_t misalignment) {
    size_t row_bytes = sequences.row_bytes;
    buffer value = random_input(padding.width, padding.width);
    buffer src = random_input(total_bytes(sequences), padding.width);
    buffer dst = guarded_output(sequences.batch * padding.length * row_bytes, misalignment);
    padding.value = value.data;
    td_pad_sequences(dst.data, src.data, &sequences, &padding);
    const uint8_t *row = dst.data;
    for (size_t i = 0; i < sequences.batch; i++) {
        int64_t length = sequences.offsets[i + 1] - sequences.offsets[i];
        int64_t excess = length - (int64_t)padding.length;
        bool aligned_at_end = excess > 0 ? padding.keep_last : padding.pad_front;
        for (int64_t slot = 0; slot < (int64_t)padding.length; slot++, row += row_bytes) {
            int64_t item = aligned_at_end ? slot + excess : slot;
            if (item >= 0 && item < length)
                assert_memory_equal(row, src.data + (size_t)(sequences.offsets[i] + item) * row_bytes, row_bytes);
            else
                check_filled(row, row_bytes, value.data, padding.width);
        }
    }
    check_guards_and_free(dst);
    free(src.allocation);
    free(value.allocation);
}

static void check_repeat(td_sequences sequences, size_t misalignment) {
    size_t row_bytes = sequences.row_bytes;
    buffer src = random_input(sequences.batch * row_bytes, 1);
    buffer dst = guarded_output(total_bytes(sequences), misalignment);
    td_repeat_rows(dst.data, src.data, &sequences);
    for (size_t i = 0; i < sequences.batch; i++)
        for (int64_t row = sequences.offsets[i]; row < sequences.offsets[i + 1]; row++)
            assert_memory_equal(dst.data + (size_t)row * row_bytes, src.data + i * row_bytes, row_bytes);
    check_guards_and_free(dst);
    free(src.allocation);
}

static void fills_any_count(void **state) {
    (void)state;
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        for (size_t count = 0; count <= 200; count++) check_fill(widths[w], count, random_misalignment(widths[w]));
}

static void pads_and_truncates_at_either_end(void **state) {
    (void)state;
    for (int round = 0; round < 1000; round++) {
        size_t width = random_width();
        size_t row_bytes = width * random_between(1, round % 8 < 4 ? 1 : 20);
        td_padding padding = {random_between(0, 40), .width = width, .pad_front = round & 1, .keep_last = round & 2};
        check_pad(random_sequences(random_between(0, 12), 50, row_bytes), padding, random_misalignment(width));
    }
}

static void repeats_rows_of_every_size(void **state) {
    (void)state;
    for (int round = 0; round < 300; round++)
        check_repeat(random_sequences(random_between(0, 30), round % 2 ? 3 : 150, random_width()),
                     random_misalignment(1));
    for (size_t bytes = 1; bytes <= 2200; bytes += bytes < 140 ? 1 : 103)
        check_repeat(random_sequences(9, 10, bytes), random_misalignment(1));
}

static void outputs_large_enough_to_stream(void **state) {
    (void)state;
    for (size_t misalignment = 8; misalignment <= 16; misalignment += 8) {
        check_fill(8, 1100002, misalignment);
        check_pad(random_sequences(LARGEST_BATCH, 40, 272), (td_padding){33, .width = 8}, misalignment);
        check_repeat(random_sequences(LARGEST_BATCH, 70, 272), misalignment);
    }
}

static void no_bytes_however_large_the_other_extents(void **state) {
    (void)state;
    const int64_t huge[] = {0, INT64_MAX};
    const int64_t empty[] = {0, 0};
    const uint8_t value = 1;
    buffer dst = guarded_output(0, 0);
    td_pad_sequences(dst.data, &value, &(td_sequences){huge, 1, 0}, &(td_padding){SIZE_MAX, &value, 1});
    td_pad_sequences(dst.data, &value, &(td_sequences){empty, 0, SIZE_MAX}, &(td_padding){SIZE_MAX, &value, 1});
    td_repeat_rows(dst.data, &value, &(td_sequences){huge, 1, 0});
    td_repeat_rows(dst.data, &value, &(td_sequences){empty, 1, SIZE_MAX});
    check_guards_and_free(dst);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_any_count),
        cmocka_unit_test(pads_and_truncates_at_either_end),
        cmocka_unit_test(repeats_rows_of_every_size),
        cmocka_unit_test(outputs_large_enough_to_stream),
        cmocka_unit_test(no_bytes_however_large_the_other_extents),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
