/* The structs of an Arrow array that is handed out. Each node owns its buffers and the children still in it, so a
 * consumer may move a child out and release the two apart. */
#pragma once

#include "core/memory/arena.h"
#include "core/rows/arrow/abi.h"

typedef struct {
    struct ArrowSchema *schema;
    struct ArrowArray *array;
} td_arrow_node;

typedef struct {
    const char *format;
    td_string name;
    int64_t length;
    size_t buffer_count; /* at most 3. The first is for validity, and may stay NULL */
    size_t child_count;
} td_arrow_node_spec;

typedef struct {
    const void *data;
    void *owner;
    void (*release)(void *owner); /* called with the node's release; NULL if the data is only borrowed */
} td_arrow_buffer;

/* Gives a buffer with these bytes that outlives the arena, and whatever else they lie in. */
typedef td_status td_arrow_keeper(td_arena *arena, const void *data, size_t size, td_arrow_buffer *kept, td_error *err);

/* Fills a zeroed node, and gives it zeroed children. Release it even after a failure. */
td_status td_arrow_node_open(td_arrow_node node, const td_arrow_node_spec *spec, td_error *err);
void td_arrow_node_set_buffer(td_arrow_node node, size_t index, td_arrow_buffer buffer);
/* Does nothing to a node that is zeroed, moved or released. */
void td_arrow_node_release(td_arrow_node node);

static inline td_arrow_node td_arrow_node_child(td_arrow_node node, size_t i) {
    return (td_arrow_node){node.schema->children[i], node.array->children[i]};
}
