/* Calls every function of the header beside it, and prints every field that the library fills. */
#include "tensord.h"

#include <stdio.h>
#include <string.h>

static const char file[] =
    "{\"format\":1,\"row_wise\":true,\"inputs\":{\"n\":{\"dtype\":\"int64\",\"shape\":[-1]}},"
    "\"steps\":[{\"op\":\"Div\",\"inputs\":[\"n\",\"n\"],\"outputs\":[\"one\"]},"
    "{\"op\":\"Add\",\"inputs\":[\"n\",\"one\"],\"outputs\":[\"next\"]}],\"outputs\":[\"next\"]}";

/* The library must write nothing past the error that this header declares. */
static struct {
    tensord_error error;
    char after[64];
} fenced;

static void print_error(void) {
    static const char untouched[sizeof fenced.after];
    const tensord_error *error = &fenced.error;
    printf("%s record %d, %s, %s\n", error->code, (int)error->record, error->message[0] ? "worded" : "silent",
           memcmp(fenced.after, untouched, sizeof untouched) == 0 ? "fenced" : "overrun");
}

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static int never(void *context) {
    return context == NULL;
}

/* The batch also has a column that the pipeline lacks. */
static void run(const tensord_pipeline *pipeline, const int64_t numbers[3]) {
    const void *buffers[] = {NULL, numbers};
    struct ArrowSchema n = {.format = "l", .name = "n", .release = release_schema};
    struct ArrowSchema extra = {.format = "l", .name = "extra", .release = release_schema}, *fields[] = {&n, &extra};
    struct ArrowSchema schema = {.format = "+s", .n_children = 2, .children = fields, .release = release_schema};
    struct ArrowArray column = {.length = 3, .n_buffers = 2, .buffers = buffers, .release = release_array};
    struct ArrowArray *columns[] = {&column, &column};
    struct ArrowArray batch = {.length = 3,
                               .n_buffers = 1,
                               .buffers = buffers,
                               .n_children = 2,
                               .children = columns,
                               .release = release_array};
    tensord_run_options options = {TENSORD_IGNORE_EXTRA_COLUMNS, never, &fenced};

    struct ArrowSchema result_schema;
    struct ArrowArray result;
    if (tensord_run(pipeline, &schema, &batch, &options, &result_schema, &result, &fenced.error) != 0) {
        print_error();
        return;
    }
    const int64_t *next = result.children[0]->buffers[1];
    printf("%s %s %d %d %d\n", result_schema.children[0]->name, result_schema.children[0]->format, (int)next[0],
           (int)next[1], (int)next[2]);
    result.release(&result);
    result_schema.release(&result_schema);
}

int main(int argc, char **argv) {
    tensord_pipeline *pipeline = argc == 2 ? tensord_load(argv[1], &fenced.error) : NULL;
    if (!pipeline) return 1;
    printf("%s %s\n", tensord_pipeline_version(pipeline), tensord_version()[0] ? "versioned" : "");
    tensord_free(pipeline);

    static const char broken[] = "{\"format\":1,\"steps\":1}";
    if (tensord_load_files(&(tensord_file){"broken.json", broken, sizeof broken - 1}, 1, &fenced.error)) return 1;
    printf("%s\n", fenced.error.place);

    pipeline = tensord_load_files(&(tensord_file){"next.json", file, sizeof file - 1}, 1, &fenced.error);
    if (!pipeline) return 1;
    printf("%s\n", strstr(tensord_describe(pipeline), "\"name\":\"next\"") ? "described" : "");
    run(pipeline, (const int64_t[]){4, -7, 20});
    run(pipeline, (const int64_t[]){4, 5, 0});
    tensord_free(pipeline);
    return 0;
}
