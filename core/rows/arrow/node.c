#include "core/rows/arrow/node.h"

#include <stdlib.h>

enum { MOST_BUFFERS = 3 };

typedef struct {
    char *format, *name;
    struct ArrowSchema **pointers; /* to the children */
    struct ArrowSchema children[];
} schema_storage;

typedef struct {
    td_arrow_buffer owned[MOST_BUFFERS];
    const void *buffers[MOST_BUFFERS];
    struct ArrowArray **pointers; /* to the children */
    struct ArrowArray children[];
} array_storage;

static void release_schema(struct ArrowSchema *schema) {
    schema_storage *storage = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (storage->children[i].release) storage->children[i].release(&storage->children[i]);
    free(storage->format);
    free(storage->name);
    free((void *)storage->pointers);
    free(storage);
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array_storage *storage = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (storage->children[i].release) storage->children[i].release(&storage->children[i]);
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        if (storage->owned[i].release) storage->owned[i].release(storage->owned[i].owner);
    free((void *)storage->pointers);
    free(storage);
    array->release = NULL;
}

static bool open_schema(struct ArrowSchema *schema, const td_arrow_node_spec *spec) {
    size_t count = spec->child_count;
    schema_storage *storage = calloc(1, sizeof *storage + count * sizeof *storage->children);
    if (!storage) return false;
    schema->private_data = storage;
    schema->release = release_schema;
    schema->flags = ARROW_FLAG_NULLABLE; /* as other producers' columns are, so that their types are equal */
    schema->format = storage->format = strdup(spec->format);
    schema->name = storage->name = strndup(spec->name.bytes, spec->name.size);
    if (count)
        schema->children = storage->pointers = (struct ArrowSchema **)calloc(count, sizeof(struct ArrowSchema *));
    if (!storage->format || !storage->name || (count && !storage->pointers)) return false;
    for (size_t i = 0; i < count; i++) storage->pointers[i] = &storage->children[i];
    schema->n_children = (int64_t)count;
    return true;
}

static bool open_array(struct ArrowArray *array, const td_arrow_node_spec *spec) {
    size_t count = spec->child_count;
    array_storage *storage = calloc(1, sizeof *storage + count * sizeof *storage->children);
    if (!storage) return false;
    array->private_data = storage;
    array->release = release_array;
    array->length = spec->length;
    array->n_buffers = (int64_t)spec->buffer_count;
    array->buffers = storage->buffers;
    if (count) array->children = storage->pointers = (struct ArrowArray **)calloc(count, sizeof(struct ArrowArray *));
    if (count && !storage->pointers) return false;
    for (size_t i = 0; i < count; i++) storage->pointers[i] = &storage->children[i];
    array->n_children = (int64_t)count;
    return true;
}

td_status td_arrow_node_open(td_arrow_node node, const td_arrow_node_spec *spec, td_error *err) {
    if (open_schema(node.schema, spec) && open_array(node.array, spec)) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory left for the result");
}

void td_arrow_node_set_buffer(td_arrow_node node, size_t index, td_arrow_buffer buffer) {
    array_storage *storage = node.array->private_data;
    storage->owned[index] = buffer;
    storage->buffers[index] = buffer.data;
}

void td_arrow_node_release(td_arrow_node node) {
    if (node.schema->release) node.schema->release(node.schema);
    if (node.array->release) node.array->release(node.array);
}
