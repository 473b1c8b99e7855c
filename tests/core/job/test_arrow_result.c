/* The layouts of the Arrow writer, on results that are made by hand. */
#include "core/embed/keep.h"
#include "core/reply/arrow_result.h"
#include "tests/support/testing.h"

#include <pthread.h>

typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray array;
    td_error err;
} batch;

enum { NOT_ROW_WISE = -1 };

/* The run has ended by the time that the batch is looked at. */
static td_status write_output(td_tensor tensor, int64_t record_count, batch *out) {
    td_value output = {.name = td_str("y"), .tensor = tensor};
    td_stored stored = {.row_wise = record_count != NOT_ROW_WISE};
    td_run run;
    td_run_start(&run, NULL, NULL, NULL);
    run.job.inputs.stored = &stored;
    run.result = (td_result){.outputs = {.items = &output, .count = 1}, .record_count = record_count};
    td_status status = td_run_to_arrow(&run, &out->schema, &out->array);
    out->err = run.err;
    td_run_end(&run);
    return status;
}

/* Follows the first children down, and gives the innermost array. */
static const struct ArrowArray *assert_levels(const batch *b, const char *const *formats, const int64_t *lengths) {
    const struct ArrowSchema *schema = &b->schema;
    const struct ArrowArray *array = &b->array;
    assert_string_equal(schema->format, "+s");
    assert_string_equal(schema->children[0]->name, "y");
    assert_int_equal(array->length, lengths[0]);
    for (size_t i = 0; formats[i]; i++) {
        assert_int_equal(schema->n_children, 1);
        assert_int_equal(array->n_children, 1);
        schema = schema->children[0];
        array = array->children[0];
        assert_string_equal(schema->format, formats[i]);
        assert_int_equal(array->length, lengths[i]);
    }
    assert_int_equal(array->n_children, 0);
    return array;
}

#define FORMATS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define INT64S(...) ((const int64_t[]){__VA_ARGS__})

static void release(batch *b) {
    b->schema.release(&b->schema);
    b->array.release(&b->array);
    assert_true(!b->schema.release && !b->array.release);
}

static void bools_are_packed_from_the_lowest_bit(void **state) {
    (void)state;
    uint8_t bools[] = {1, 0, 0, 1, 1, 0, 0, 0, 0, 1};
    batch b;
    assert_int_equal(write_output((td_tensor){TD_BOOL, 2, {2, 5}, .data = bools}, 2, &b), TD_OK);
    assert_memory_equal(assert_levels(&b, FORMATS("+w:5", "b"), INT64S(2, 10))->buffers[1], "\x19\x02", 2);
    release(&b);
}

static void bfloat16_is_widened(void **state) {
    (void)state;
    uint16_t bits[] = {0x3fc0, 0xc000};
    batch b;
    assert_int_equal(write_output((td_tensor){TD_BFLOAT16, 1, {2}, .data = bits}, 2, &b), TD_OK);
    assert_memory_equal(assert_levels(&b, FORMATS("f"), INT64S(2))->buffers[1], ((float[]){1.5F, -2}), 8);
    release(&b);
}

static void ragged_rows_of_strings_are_lists(void **state) {
    (void)state;
    td_string words[] = {td_str("a"), td_str(""), td_str("\xc3\xa9"), td_str("bc")};
    td_tensor tensor = {TD_STRING, 2, {2, 2}, .ragged = true, .batch = 3, .offsets = INT64S(0, 0, 2, 2), .data = words};
    batch b;
    assert_int_equal(write_output(tensor, 3, &b), TD_OK);
    const struct ArrowArray *strings = assert_levels(&b, FORMATS("+l", "+w:2", "u"), INT64S(3, 2, 4));
    assert_memory_equal(b.array.children[0]->buffers[1], ((int32_t[]){0, 0, 2, 2}), 16);
    assert_memory_equal(strings->buffers[1], ((int32_t[]){0, 1, 1, 3, 5}), 20);
    assert_memory_equal(strings->buffers[2], "a\303\251bc", 5);
    release(&b);
}

static void no_rows_keep_their_type(void **state) {
    (void)state;
    td_string none;
    batch b;
    assert_int_equal(write_output((td_tensor){TD_STRING, 3, {0, 2, 3}, .data = &none}, 0, &b), TD_OK);
    const struct ArrowArray *strings = assert_levels(&b, FORMATS("+w:2", "+w:3", "u"), INT64S(0, 0, 0));
    assert_int_equal(*(const int32_t *)strings->buffers[1], 0);
    release(&b);
}

static void what_is_not_row_wise_is_one_row(void **state) {
    (void)state;
    int16_t numbers[] = {7, 8, 9};
    batch b;
    assert_int_equal(write_output((td_tensor){TD_INT16, 1, {3}, .data = numbers}, NOT_ROW_WISE, &b), TD_OK);
    assert_memory_equal(assert_levels(&b, FORMATS("+l", "s"), INT64S(1, 3))->buffers[1], numbers, sizeof numbers);
    release(&b);
    assert_int_equal(write_output((td_tensor){TD_INT16, 0, .data = numbers}, NOT_ROW_WISE, &b), TD_OK);
    assert_memory_equal(assert_levels(&b, FORMATS("s"), INT64S(1))->buffers[1], numbers, sizeof *numbers);
    release(&b);
}

static void *release_array(void *array) {
    ((struct ArrowArray *)array)->release(array);
    return NULL;
}

static void a_moved_child_outlives_its_parent(void **state) {
    (void)state;
    int32_t numbers[] = {4, 5};
    batch b;
    assert_int_equal(write_output((td_tensor){TD_INT32, 2, {1, 2}, .data = numbers}, 1, &b), TD_OK);
    struct ArrowSchema field = *b.schema.children[0];
    struct ArrowArray column = *b.array.children[0];
    b.schema.children[0]->release = NULL;
    b.array.children[0]->release = NULL;
    release(&b);
    assert_string_equal(field.children[0]->format, "i");
    assert_memory_equal(column.children[0]->buffers[1], numbers, sizeof numbers);
    field.release(&field);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_array, &column), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_null(column.release);
}

static void a_character_split_between_strings_is_refused(void **state) {
    (void)state;
    td_string words[] = {td_str("a"), td_str("b"), td_str("\xc3"), td_str("\xa9")};
    batch b;
    assert_int_equal(write_output((td_tensor){TD_STRING, 2, {2, 2}, .data = words}, 2, &b), TD_ERR_UNWRITABLE);
    assert_int_equal(b.err.record, 1);
    assert_true(!b.schema.release && !b.array.release);
}

static void what_32_bit_offsets_cannot_reach_is_refused(void **state) {
    (void)state;
    const int64_t many = (int64_t)INT32_MAX + 1;
    td_string halves[] = {{"", (size_t)many / 2}, {"", (size_t)many / 2}}; /* never read */
    const td_tensor tensors[] = {
        {TD_STRING, 2, {1, 2}, .data = halves},
        {TD_INT8, 2, {many, 0}, .ragged = true, .batch = 1, .offsets = INT64S(0, many), .data = halves},
    };
    for (size_t i = 0; i < COUNT(tensors); i++) {
        batch b;
        assert_int_equal(write_output(tensors[i], 1, &b), TD_ERR_TOO_LARGE);
        assert_non_null(strstr(td_error_message(&b.err).text, "use smaller batches"));
    }
}

static void with_no_keeper_the_batch_points_into_the_result(void **state) {
    (void)state;
    int32_t numbers[] = {4, 5, 6};
    td_value output = {.name = td_str("y"), .tensor = {TD_INT32, 1, {3}, .data = numbers}};
    td_result result = {.outputs = {.items = &output, .count = 1}, .record_count = 3};
    td_memory memory;
    td_memory_init(&memory, 1 << 20, 0);
    td_arena arena = td_arena_make(&memory, 1 << 20);
    batch b;
    td_arrow_node root = {&b.schema, &b.array};
    assert_int_equal(td_write_arrow((td_arrow_writer){&arena, &b.err}, &result, TD_LAYOUT_RECORDS, root), TD_OK);
    assert_ptr_equal(assert_levels(&b, FORMATS("i"), INT64S(3))->buffers[1], numbers);
    td_arrow_node_release(root);
    td_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bools_are_packed_from_the_lowest_bit),
        cmocka_unit_test(bfloat16_is_widened),
        cmocka_unit_test(ragged_rows_of_strings_are_lists),
        cmocka_unit_test(no_rows_keep_their_type),
        cmocka_unit_test(what_is_not_row_wise_is_one_row),
        cmocka_unit_test(a_moved_child_outlives_its_parent),
        cmocka_unit_test(a_character_split_between_strings_is_refused),
        cmocka_unit_test(what_32_bit_offsets_cannot_reach_is_refused),
        cmocka_unit_test(with_no_keeper_the_batch_points_into_the_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
