/* libtensord.so through its public header alone. AddressSanitizer finds what these paths leak. */
#include "core/embed/include/tensord.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char gather[] =
    "{\"format\":1,\"row_wise\":true,\"inputs\":{\"id\":{\"dtype\":\"int32\",\"shape\":[-1]}},"
    "\"constants\":{\"table\":{\"dtype\":\"int32\",\"data\":[10,20,30]}},\"outputs\":[\"value\",\"id\"],"
    "\"steps\":[{\"op\":\"Gather\",\"inputs\":[\"table\",\"id\"],\"outputs\":[\"value\"]}]}";

typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray array;
    tensord_error error;
} outcome;

static tensord_pipeline *load_text(const char *text, tensord_error *error) {
    return tensord_load_files(&(tensord_file){"p.json", text, strlen(text)}, 1, error);
}

static void schema_is_borrowed(struct ArrowSchema *schema) {
    fail_msg("the library released the caller's schema %s", schema->format);
}

static void array_is_borrowed(struct ArrowArray *array) {
    fail_msg("the library released the caller's array of %d rows", (int)array->length);
}

/* Runs a pipeline on the column "id", and with two columns also on a copy named "extra". Frees the pipeline. */
static int run_ids(const char *text, const int32_t *ids, int64_t rows, int64_t columns, tensord_run_options options,
                   outcome *out) {
    struct ArrowSchema id = {.format = "i", .name = "id", .release = schema_is_borrowed};
    struct ArrowSchema extra = {.format = "i", .name = "extra", .release = schema_is_borrowed};
    struct ArrowSchema *fields[] = {&id, &extra};
    struct ArrowSchema schema = {"+s", .n_children = columns, .children = fields, .release = schema_is_borrowed};
    const void *buffers[] = {NULL, ids};
    struct ArrowArray column = {rows, .n_buffers = 2, .buffers = buffers, .release = array_is_borrowed};
    struct ArrowArray *children[] = {&column, &column};
    struct ArrowArray batch = {rows,
                               .n_buffers = 1,
                               .n_children = columns,
                               .buffers = buffers,
                               .children = children,
                               .release = array_is_borrowed};
    tensord_pipeline *pipeline = load_text(text, NULL);
    assert_non_null(pipeline);
    int status = tensord_run(pipeline, &schema, &batch, &options, &out->schema, &out->array, &out->error);
    tensord_free(pipeline);
    if (status != 0) assert_true(!out->schema.release && !out->array.release);
    return status;
}

static void release(outcome *out) {
    out->schema.release(&out->schema);
    out->array.release(&out->array);
}

static void a_result_outlives_its_batch_and_its_pipeline(void **state) {
    (void)state;
    int32_t ids[] = {2, 0};
    outcome out;
    assert_int_equal(run_ids(gather, ids, 2, 1, (tensord_run_options){0}, &out), 0);
    memset(ids, 0xff, sizeof ids);
    assert_string_equal(out.schema.children[0]->name, "value");
    assert_memory_equal(out.array.children[0]->buffers[1], ((int32_t[]){30, 10}), sizeof ids);
    assert_memory_equal(out.array.children[1]->buffers[1], ((int32_t[]){2, 0}), sizeof ids);
    release(&out);
}

static void a_bad_record_is_named(void **state) {
    (void)state;
    outcome out;
    assert_int_equal(run_ids(gather, (int32_t[]){0, 1, 7}, 3, 1, (tensord_run_options){0}, &out), -1);
    assert_string_equal(out.error.code, "invalid_value");
    assert_int_equal(out.error.record, 2);
    assert_non_null(strstr(out.error.message, "record 2"));
}

static void extra_columns_need_the_flag(void **state) {
    (void)state;
    const int32_t ids[] = {1};
    outcome out;
    assert_int_equal(run_ids(gather, ids, 1, 2, (tensord_run_options){0}, &out), -1);
    assert_non_null(strstr(out.error.message, "extra"));
    assert_int_equal(run_ids(gather, ids, 1, 2, (tensord_run_options){.flags = TENSORD_IGNORE_EXTRA_COLUMNS}, &out), 0);
    release(&out);
    assert_int_equal(run_ids(gather, ids, 1, 1, (tensord_run_options){.flags = 4}, &out), -1);
    assert_string_equal(out.error.code, "invalid_argument");
}

static int stop_when_asked_twice(void *context) {
    int *asked = context;
    return ++*asked == 2;
}

static void the_caller_can_stop_a_run(void **state) {
    (void)state;
    enum { STEPS = 9000, ROWS = 4 << 20 }; /* hundreds of gigabytes to read */
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    (void)fputs("{\"format\":1,\"inputs\":{\"id\":{\"dtype\":\"int32\"}},\"steps\":["
                "{\"op\":\"Add\",\"inputs\":[\"id\",\"id\"],\"outputs\":[\"v0\"]}",
                file);
    for (int i = 0; i < STEPS; i++)
        (void)fprintf(file, ",{\"op\":\"Add\",\"inputs\":[\"v%d\",\"id\"],\"outputs\":[\"v%d\"]}", i, i + 1);
    (void)fprintf(file, "],\"outputs\":[\"v%d\"]}", STEPS);
    (void)fclose(file);

    int32_t *zeros = calloc(ROWS, sizeof *zeros);
    int asked = 0;
    tensord_run_options options = {.should_stop = stop_when_asked_twice, .context = &asked};
    outcome out;
    int status = run_ids(text, zeros, ROWS, 1, options, &out);
    free(zeros);
    free(text);
    assert_int_equal(status, -1);
    assert_string_equal(out.error.code, "timeout");
    assert_int_equal(asked, 2);
}

static void a_failed_load_says_why(void **state) {
    (void)state;
    tensord_error error;
    assert_null(tensord_load("config/pipelines/absent.json", &error));
    assert_string_equal(error.code, "not_found");
    assert_int_equal(error.record, -1);
    assert_null(load_text("{\"format\":", &error));
    assert_string_equal(error.code, "malformed");
    assert_null(load_text("{\"format\":1,\"inputs\":{\"x\":{\"dtype\":\"int7\"}},\"outputs\":[\"x\"]}", &error));
    assert_string_equal(error.place, "/inputs/x/dtype");
    assert_null(tensord_load_files(&(tensord_file){0}, 0, &error));
    assert_string_equal(error.code, "invalid_argument");
    assert_null(load_text("", NULL));
    tensord_free(NULL);
}

static void a_pipeline_describes_itself(void **state) {
    (void)state;
    tensord_pipeline *pipeline = tensord_load("config/pipelines/din.json", NULL);
    assert_non_null(pipeline);
    assert_int_equal(strlen(tensord_pipeline_version(pipeline)), 16);
    assert_non_null(strstr(tensord_describe(pipeline), tensord_pipeline_version(pipeline)));
    assert_non_null(strstr(tensord_describe(pipeline), "\"candidates\""));
    tensord_free(pipeline);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_outlives_its_batch_and_its_pipeline),
        cmocka_unit_test(a_bad_record_is_named),
        cmocka_unit_test(extra_columns_need_the_flag),
        cmocka_unit_test(the_caller_can_stop_a_run),
        cmocka_unit_test(a_failed_load_says_why),
        cmocka_unit_test(a_pipeline_describes_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
