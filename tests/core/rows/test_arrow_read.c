/* What Python cannot see of the reader, or cannot give it: counts, borrowing, and buffers that are NULL. */
#include "core/embed/run.h"
#include "core/rows/arrow/read.h"
#include "tests/support/testing.h"

#include <stdio.h>

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static td_loaded *loaded; /* of the current run */

static void end_run(td_run *run) {
    td_run_end(run);
    td_loaded_release(loaded);
}

/* For an input x with these keys. The caller ends the run. */
static void start_run(td_run *run, const char *keys) {
    char text[256];
    (void)snprintf(text, sizeof text, "{\"format\":1,\"inputs\":{\"x\":{%s}},\"steps\":[],\"outputs\":[\"x\"]}", keys);
    td_error err;
    if (td_loaded_from_files(&(td_named_file){td_str("p.json"), td_str(text)}, 1, &loaded, &err) != TD_OK)
        fail_msg("%s", td_error_message(&err).text);
    td_run_start(run, loaded, NULL, NULL);
}

/* Reads a batch of the one column x. */
static td_status read_column(td_run *run, const char *keys, struct ArrowSchema type, struct ArrowArray column) {
    start_run(run, keys);
    type.name = "x";
    struct ArrowSchema schema = {"+s", .n_children = 1, .children = &(struct ArrowSchema *){&type},
                                 .release = release_schema};
    struct ArrowArray batch = {column.length,
                               .n_buffers = 1,
                               .n_children = 1,
                               .buffers = &(const void *){NULL},
                               .children = &(struct ArrowArray *){&column},
                               .release = release_array};
    return td_read_arrow(&run->job.inputs, &schema, &batch);
}

static const td_tensor *input_of(const td_run *run) {
    return &td_values_in(&run->job.inputs.values).items[0].tensor;
}

static const int64_t numbers[] = {5, 6, 7, 8};
static const uint8_t all_but_the_second = 0xFD;

static void a_column_that_needs_no_change_is_borrowed(void **state) {
    (void)state;
    struct ArrowArray column = {2, -1, 2, 2, .buffers = (const void *[]){&all_but_the_second, numbers}};
    td_run run;
    assert_int_equal(read_column(&run, "\"dtype\":\"int64\"", (struct ArrowSchema){"l"}, column), TD_OK);
    assert_ptr_equal(input_of(&run)->data, numbers + 2);
    end_run(&run);
}

static void a_second_batch_follows_the_first(void **state) {
    (void)state;
    struct ArrowArray column = {2, .n_buffers = 2, .buffers = (const void *[]){NULL, numbers}};
    struct ArrowSchema type = {"l", "x"};
    struct ArrowSchema schema = {"+s", .n_children = 1, .children = &(struct ArrowSchema *){&type},
                                 .release = release_schema};
    struct ArrowArray batch = {2,
                               .n_buffers = 1,
                               .n_children = 1,
                               .buffers = &(const void *){NULL},
                               .children = &(struct ArrowArray *){&column},
                               .release = release_array};
    td_run run;
    start_run(&run, "\"dtype\":\"int64\"");
    td_records records;
    assert_int_equal(td_records_start(&records, &run.job.inputs, &td_place_records), TD_OK);
    for (column.offset = 2; column.offset >= 0; column.offset -= 2)
        assert_int_equal(td_read_arrow_batch(&records, &schema, &batch), TD_OK);
    assert_int_equal(td_records_finish(&records), TD_OK);
    const int64_t both[] = {7, 8, 5, 6};
    assert_int_equal(input_of(&run)->shape[0], 4);
    assert_memory_equal(input_of(&run)->data, both, sizeof both);
    end_run(&run);
}

static void each_default_that_is_used_is_counted(void **state) {
    (void)state;
    struct ArrowSchema item_type = {"l"}, list_type = {"+l", .n_children = 1};
    list_type.children = &(struct ArrowSchema *){&item_type};
    struct ArrowArray items = {4, 1, 0, 2, .buffers = (const void *[]){&all_but_the_second, numbers}};
    struct ArrowArray lists = {
        3, 1, 0, 2, 1, (const void *[]){&all_but_the_second, (int32_t[]){0, 2, 3, 4}}, &(struct ArrowArray *){&items}};
    const struct {
        const char *keys;
        bool are_lists;
        uint64_t count;
    } cases[] = {
        {"\"dtype\":\"int64\",\"default\":0,\"missing\":[8]", false, 2},
        {"\"dtype\":\"float32\"", false, 0},
        {"\"dtype\":\"int64\",\"ragged\":true,\"default\":[],\"item_default\":0", true, 2},
        {"\"dtype\":\"int64\",\"from\":\"/x/*\",\"default\":[1,2],\"item_default\":0,\"missing\":[7,8]", true, 3},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool are_lists = cases[i].are_lists;
        td_run run;
        assert_int_equal(read_column(&run, cases[i].keys, are_lists ? list_type : item_type, are_lists ? lists : items),
                         TD_OK);
        const td_defaults_taken *used = run.job.inputs.defaults;
        assert_int_equal(used ? used->count : 0, cases[i].count);
        end_run(&run);
    }
}

static void only_an_empty_buffer_may_be_null(void **state) {
    (void)state;
    const struct {
        const char *format;
        int64_t length;
        const void *second_buffer;
        td_status status;
    } cases[] = {
        {"u", 0, NULL, TD_OK},
        {"u", 1, (int32_t[]){0, 0}, TD_OK},
        {"vu", 1, (int32_t[4]){0}, TD_OK},
        {"w:0", 1, NULL, TD_OK},
        {"l", 0, NULL, TD_OK},
        {"l", 1, NULL, TD_ERR_MALFORMED},
        {"u", 1, (int32_t[]){0, 1}, TD_ERR_MALFORMED},
        {"vu", 1, (int32_t[4]){13}, TD_ERR_MALFORMED},
        {"l", -1, numbers, TD_ERR_MALFORMED},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ArrowArray column = {cases[i].length, .n_buffers = *cases[i].format == 'l' ? 2 : 3,
                                    .buffers = (const void *[]){NULL, cases[i].second_buffer, NULL}};
        td_run run;
        td_status status = read_column(&run, "\"dtype\":\"string\"", (struct ArrowSchema){cases[i].format}, column);
        assert_int_equal(status, cases[i].status);
        if (status == TD_OK && column.length) assert_non_null(((const td_string *)input_of(&run)->data)->bytes);
        end_run(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_that_needs_no_change_is_borrowed),
        cmocka_unit_test(a_second_batch_follows_the_first),
        cmocka_unit_test(each_default_that_is_used_is_counted),
        cmocka_unit_test(only_an_empty_buffer_may_be_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
