#include "core/rows/arrow/node.h"

#include "core/embed/keep.h"

#include <stdlib.h>

enum { MOST_BUFFERS = 3 };

typedef struct {
    char *format, *name;
    struct ArrowSchema **pointers; /* to the children */
    struct ArrowSchema children[];
} schema_parts;

typedef struct {
    td_kept *kept[MOST_BUFFERS];
    const void *buffers[MOST_BUFFERS];
    struct ArrowArray **pointers; /* to the children */
    struct ArrowArray children[];
} array_parts;

static void release_schema(struct ArrowSchema *schema) {
    schema_parts *parts = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (parts->children[i].release) parts->children[i].release(&parts->children[i]);
    free(parts->format);
    free(parts->name);
    free((void *)parts->pointers);
    free(parts);
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array_parts *parts = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (parts->children[i].release) parts->children[i].release(&parts->children[i]);
    for (size_t i = 0; i < MOST_BUFFERS; i++) td_kept_release(parts->kept[i]);
    free((void *)parts->pointers);
    free(parts);
    array->release = NULL;
}

static bool open_schema(struct ArrowSchema *schema, const td_arrow_node_spec *spec) {
    size_t count = spec->child_count;
    schema_parts *parts = calloc(1, sizeof *parts + count * sizeof *parts->children);
    if (!parts) return false;
    schema->private_data = parts;
    schema->release = release_schema;
    schema->flags = ARROW_FLAG_NULLABLE; /* as other producers' columns are, so that their types are equal */
    schema->format = parts->format = strdup(spec->format);
    schema->name = parts->name = strndup(spec->name.bytes, spec->name.size);
    if (count) schema->children = parts->pointers = (struct ArrowSchema **)calloc(count, sizeof(struct ArrowSchema *));
    if (!parts->format || !parts->name || (count && !parts->pointers)) return false;
    for (size_t i = 0; i < count; i++) parts->pointers[i] = &parts->children[i];
    schema->n_children = (int64_t)count;
    return true;
}

static bool open_array(struct ArrowArray *array, const td_arrow_node_spec *spec) {
    size_t count = spec->child_count;
    array_parts *parts = calloc(1, sizeof *parts + count * sizeof *parts->children);
    if (!parts) return false;
    array->private_data = parts;
    array->release = release_array;
    array->length = spec->length;
    array->n_buffers = (int64_t)spec->buffer_count;
    array->buffers = parts->buffers;
    if (count) array->children = parts->pointers = (struct ArrowArray **)calloc(count, sizeof(struct ArrowArray *));
    if (count && !parts->pointers) return false;
    for (size_t i = 0; i < count; i++) parts->pointers[i] = &parts->children[i];
    array->n_children = (int64_t)count;
    return true;
}

td_status td_arrow_node_open(td_arrow_node node, const td_arrow_node_spec *spec, td_error *err) {
    if (open_schema(node.schema, spec) && open_array(node.array, spec)) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory left for the result");
}

td_status td_arrow_node_keep(td_arrow_node node, size_t buffer, td_run *run, const void *data, size_t size) {
    array_parts *parts = node.array->private_data;
    td_kept *kept = NULL;
    TD_TRY(td_run_keep(run, data, size, &kept));
    parts->kept[buffer] = kept;
    parts->buffers[buffer] = td_kept_data(kept);
    return TD_OK;
}

void td_arrow_node_release(td_arrow_node node) {
    if (node.schema->release) node.schema->release(node.schema);
    if (node.array->release) node.array->release(node.array);
}
