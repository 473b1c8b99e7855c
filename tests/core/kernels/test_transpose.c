#include "core/kernels/pace.h"
#include "tests/core/kernels/harness.h"

typedef struct {
    size_t width;
    int rank;
    int64_t shape[TD_MAX_RANK];
    int axes[TD_MAX_RANK];
} transpose;

static size_t element_count(const transpose *t) {
    size_t count = 1;
    for (int i = 0; i < t->rank; i++) count *= (size_t)t->shape[i];
    return count;
}

static size_t source_index(const transpose *t, size_t dst_index) {
    size_t coordinates[TD_MAX_RANK] = {0};
    for (int i = t->rank - 1; i >= 0; i--) {
        coordinates[t->axes[i]] = dst_index % (size_t)t->shape[t->axes[i]];
        dst_index /= (size_t)t->shape[t->axes[i]];
    }
    size_t index = 0;
    for (int i = 0; i < t->rank; i++) index = index * (size_t)t->shape[i] + coordinates[i];
    return index;
}

static void check_at(transpose t, size_t misalignment) {
    size_t count = element_count(&t);
    buffer src = random_input(count * t.width, t.width);
    buffer dst = guarded_output(count * t.width, misalignment);
    td_transpose(dst.data, src.data, t.width, t.rank, t.shape, t.axes);
    bool moved = false;
    for (size_t to = 0; to < count; to++) {
        size_t from = source_index(&t, to);
        moved |= from != to;
        if (memcmp(dst.data + to * t.width, src.data + from * t.width, t.width) == 0) continue;
        for (int i = 0; i < t.rank; i++) print_error("extent %lld, axis %d\n", (long long)t.shape[i], t.axes[i]);
        fail_msg("element %zu of width %zu is wrong", to, t.width);
    }
    assert_int_equal(td_transpose_moves_data(t.rank, t.shape, t.axes), moved);
    check_guards_and_free(dst);
    free(src.allocation);
}

static void check(transpose t) {
    check_at(t, random_misalignment(t.width));
}

static void matrices_around_the_tile_sizes(void **state) {
    (void)state;
    static const int64_t sides[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 65};
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        for (size_t r = 0; r < COUNT_OF(sides); r++)
            for (size_t c = 0; c < COUNT_OF(sides); c++) check((transpose){widths[w], 2, {sides[r], sides[c]}, {1, 0}});
}

static void few_channels_in_both_directions(void **state) {
    (void)state;
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        for (int64_t channels = 2; channels <= 17; channels++) {
            int64_t pixels = (int64_t)random_between(64, 700);
            check((transpose){widths[w], 3, {2, pixels, channels}, {0, 2, 1}});
            check((transpose){widths[w], 3, {2, channels, pixels}, {0, 2, 1}});
            check((transpose){widths[w], 4, {channels, 2, 3, 67}, {2, 1, 3, 0}});
            check((transpose){widths[w], 4, {3, 2, 67, channels}, {3, 1, 0, 2}});
        }
    }
}

static void rows_of_every_size_that_stay_whole(void **state) {
    (void)state;
    for (int64_t bytes = 2; bytes <= 2200; bytes += bytes < 140 ? 1 : 103) {
        check((transpose){1, 3, {(int64_t)random_between(2, 20), (int64_t)random_between(2, 20), bytes}, {1, 0, 2}});
        check((transpose){1, 4, {5, 2, 3, bytes}, {0, 2, 1, 3}});
    }
    for (int64_t bytes = 3; bytes <= 24; bytes += 3) check((transpose){1, 3, {257, 131, bytes}, {1, 0, 2}});
}

static void batches_of_tiny_matrices(void **state) {
    (void)state;
    for (int round = 0; round < 40; round++) {
        int64_t rows = (int64_t)random_between(2, 8);
        int64_t columns = (int64_t)random_between(2, 8);
        check((transpose){random_width(), 3, {(int64_t)random_between(2, 2500), rows, columns}, {0, 2, 1}});
    }
}

static void several_blocks_with_odd_and_conflicting_pitches(void **state) {
    (void)state;
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        check((transpose){widths[w], 2, {513, 259}, {1, 0}});
        check((transpose){widths[w], 2, {701, 1501 / (int64_t)widths[w]}, {1, 0}});
        check((transpose){widths[w], 2, {67, 1024}, {1, 0}});
        check((transpose){widths[w], 4, {23, 19, 17, 29}, {3, 2, 1, 0}});
    }
}

static void outputs_large_enough_to_stream(void **state) {
    (void)state;
    check_at((transpose){1, 2, {1088, 7745}, {1, 0}}, 0);
    check((transpose){1, 2, {1024, 3075}, {1, 0}});
    check((transpose){2, 2, {1025, 4101}, {1, 0}});
    check((transpose){4, 2, {1483, 1481}, {1, 0}});
    check((transpose){8, 3, {6, 65, 3137}, {0, 2, 1}});
    check((transpose){8, 3, {140003, 2, 4}, {1, 0, 2}});
    check((transpose){16, 2, {901, 601}, {1, 0}});
    check((transpose){4, 3, {1071, 701, 3}, {1, 0, 2}});
    check((transpose){8, 3, {351, 203, 17}, {1, 0, 2}});
    check((transpose){8, 3, {7, 1301, 127}, {1, 0, 2}});
    check((transpose){8, 3, {9, 11, 11003}, {1, 0, 2}});
    check_at((transpose){8, 3, {351, 203, 16}, {1, 0, 2}}, 0);
}

static void elements_of_whole_lines_beyond_the_second_cache(void **state) {
    (void)state;
    check((transpose){4, 3, {17, 530, 16}, {1, 0, 2}});
    check((transpose){4, 3, {259, 19, 32}, {1, 0, 2}});
    check((transpose){8, 4, {3, 5, 301, 24}, {0, 2, 1, 3}});
    check((transpose){8, 4, {7, 9, 35, 32}, {2, 1, 0, 3}});
}

static void last_blocks_smaller_than_a_tile(void **state) {
    (void)state;
    check((transpose){1, 2, {513, 257}, {1, 0}});
    check((transpose){2, 2, {515, 131}, {1, 0}});
    check((transpose){4, 3, {2, 257, 129}, {0, 2, 1}});
    check((transpose){8, 2, {129, 129}, {1, 0}});
}

static void random_shapes_of_every_rank(void **state) {
    (void)state;
    static const size_t largest_extents[] = {1, 3, 6, 20, 150};
    for (int round = 0; round < 1500; round++) {
        transpose t = {random_width(), (int)random_between(0, TD_MAX_RANK)};
        size_t room = 12000;
        for (int i = 0; i < t.rank; i++) {
            size_t extent = random_between(1, largest_extents[random_between(0, COUNT_OF(largest_extents) - 1)]);
            t.shape[i] = extent <= room ? (int64_t)extent : 1;
            room /= (size_t)t.shape[i];
            size_t other = random_between(0, (size_t)i);
            t.axes[i] = t.axes[other];
            t.axes[other] = i;
        }
        check(t);
    }
}

static void small_pieces_give_the_same(void **state) {
    size_t usual = td_piece_bytes;
    td_piece_bytes = 200;
    few_channels_in_both_directions(state);
    random_shapes_of_every_rank(state);
    td_piece_bytes = usual;
}

static bool refuse(void *asked, size_t bytes_done) {
    (void)bytes_done;
    ++*(int *)asked;
    return false;
}

static void every_path_stops_when_told(void **state) {
    (void)state;
    enum { BYTES = 1 << 20 };
    static uint8_t src[BYTES], dst[BYTES];
    static const int64_t shapes[][3] = {
        {1, 4, 1 << 18}, {1, 1 << 18, 4}, {1 << 14, 4, 16}, {1 << 15, 5, 5}, {4, 512, 512}};
    size_t usual = td_piece_bytes;
    td_piece_bytes = 4096;
    memset(src, 1, BYTES);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int asked = 0;
        memset(dst, 0, BYTES);
        assert_false(td_transpose_paced(dst, src, 1, 3, shapes[i], (int[]){0, 2, 1}, (td_pace){refuse, &asked}));
        assert_int_equal(asked, 1);
        size_t written = 0;
        for (size_t at = 0; at < BYTES; at++) written += dst[at];
        assert_in_range(written, 1, BYTES / 4);
    }
    td_piece_bytes = usual;
}

static void no_elements_however_large_the_extents(void **state) {
    (void)state;
    check((transpose){4, 2, {0, 5}, {1, 0}});
    check((transpose){8, 3, {INT64_MAX, 0, INT64_MAX}, {2, 1, 0}});
    check((transpose){1, 3, {INT64_MAX, INT64_MAX, 0}, {1, 0, 2}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_around_the_tile_sizes),
        cmocka_unit_test(few_channels_in_both_directions),
        cmocka_unit_test(rows_of_every_size_that_stay_whole),
        cmocka_unit_test(batches_of_tiny_matrices),
        cmocka_unit_test(several_blocks_with_odd_and_conflicting_pitches),
        cmocka_unit_test(outputs_large_enough_to_stream),
        cmocka_unit_test(elements_of_whole_lines_beyond_the_second_cache),
        cmocka_unit_test(last_blocks_smaller_than_a_tile),
        cmocka_unit_test(random_shapes_of_every_rank),
        cmocka_unit_test(small_pieces_give_the_same),
        cmocka_unit_test(every_path_stops_when_told),
        cmocka_unit_test(no_elements_however_large_the_extents),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}
