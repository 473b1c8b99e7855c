#include "core/rows/ipc/write/stream.h"

#include "core/rows/arrow/cells.h"
#include "core/rows/ipc/write/metadata.h"
#include "core/rows/ipc/write/type.h"

enum { WORK_PER_ARRAY = 200 };

static const char zeros[TD_IPC_ALIGNMENT];

static size_t padding_after(size_t size) {
    return -size % TD_IPC_ALIGNMENT;
}

static td_ipc_bytes bytes_of(const td_buffer *buffer) {
    return (td_ipc_bytes){buffer->bytes, buffer->size};
}

static td_status append(const td_ipc_writer *w, td_buffer *list, const void *item, size_t size) {
    return td_buffer_append(list, item, size, w->out->arena, w->out->err);
}

static td_status make_room(const td_ipc_writer *w, size_t contents, td_ipc_room *room) {
    room->size = 2 * (contents + TD_IPC_TABLE_ROOM);
    if (room->size > INT32_MAX)
        return td_fail(w->out->err, TD_ERR_TOO_LARGE, NULL, "the reply has too many columns or batches for Arrow");
    room->bytes = td_arena_alloc(w->out->arena, room->size / sizeof(int64_t) + 1, sizeof(int64_t), w->out->err);
    return room->bytes ? TD_OK : td_failure(w->out->err);
}

static void write_padded(td_output *out, const void *bytes, size_t size) {
    td_output_refer(out, bytes, size);
    td_output_copy(out, zeros, padding_after(size));
}

static void write_prefix(td_output *out, size_t metadata_size) {
    const uint32_t prefix[] = {TD_IPC_CONTINUATION, (uint32_t)(metadata_size + padding_after(metadata_size))};
    td_output_copy(out, prefix, sizeof prefix);
}

static td_status check_types(const struct ArrowSchema *schema, const char *column, td_error *err) {
    if (!td_ipc_type_to_write(schema).tag)
        return td_fail(err, TD_ERR_UNWRITABLE, NULL, "column %s has an Arrow type that cannot be written (format %s)",
                       td_quote(td_str(column)).text, td_quote(td_str(schema->format)).text);
    for (int64_t i = 0; i < schema->n_children; i++) TD_TRY(check_types(schema->children[i], column, err));
    return schema->dictionary ? check_types(schema->dictionary, column, err) : TD_OK;
}

td_status td_ipc_write_schema(td_ipc_writer *writer, const struct ArrowSchema *schema) {
    td_output *out = writer->out;
    for (int64_t i = 0; i < schema->n_children; i++)
        TD_TRY(check_types(schema->children[i], schema->children[i]->name, out->err));
    td_ipc_room room;
    TD_TRY(make_room(writer, td_ipc_schema_room(schema), &room));
    td_ipc_bytes message = td_ipc_build_schema(room, schema);
    if (writer->is_file) write_padded(out, TD_IPC_FILE_MAGIC, strlen(TD_IPC_FILE_MAGIC));
    write_prefix(out, message.size);
    write_padded(out, message.bytes, message.size);
    return out->status;
}

static int64_t body_size(const td_ipc_writer *w) {
    if (!w->spans.size) return 0;
    const td_ipc_span *last = (const td_ipc_span *)(w->spans.bytes + w->spans.size) - 1;
    return last->offset + last->size + (int64_t)padding_after((size_t)last->size);
}

static td_status add_buffer(td_ipc_writer *w, const void *data, int64_t size) {
    const td_ipc_span span = {body_size(w), size};
    TD_TRY(append(w, &w->data, (const void *)&data, sizeof data));
    return append(w, &w->spans, &span, sizeof span);
}

/* An array with no rows may lack even its one offset. */
static td_status add_offsets(td_ipc_writer *w, const struct ArrowArray *array, int64_t width) {
    return add_buffer(w, array->length ? array->buffers[1] : zeros, (array->length + 1) * width);
}

static td_status add_text(td_ipc_writer *w, const struct ArrowArray *array, int64_t width) {
    TD_TRY(add_offsets(w, array, width));
    int64_t size = array->length ? td_arrow_offset_at(array->buffers[1], (size_t)width, (size_t)array->length) : 0;
    return add_buffer(w, array->buffers[2], size);
}

/* After the views come the buffers of their text, and then one with those buffers' sizes. */
static td_status add_views(td_ipc_writer *w, const struct ArrowArray *array, int64_t width) {
    const int64_t count = array->n_buffers - 3;
    const void *sizes = array->buffers[array->n_buffers - 1];
    TD_TRY(add_buffer(w, array->buffers[1], array->length * width));
    for (int64_t i = 0; i < count; i++)
        TD_TRY(add_buffer(w, array->buffers[2 + i], td_arrow_offset_at(sizes, sizeof(int64_t), (size_t)i)));
    return append(w, &w->view_counts, &count, sizeof count);
}

static td_status add_buffers(td_ipc_writer *w, td_ipc_written_type type, const struct ArrowArray *array) {
    if (type.tag == TD_IPC_NULL || type.tag == TD_IPC_RUN_ENDS) return TD_OK;
    const int64_t bitmap_size = (array->length + 7) / 8, values_size = array->length * type.width;
    TD_TRY(add_buffer(w, array->buffers[0], array->null_count ? bitmap_size : 0));
    switch (type.tag) {
    case TD_IPC_STRUCT:
    case TD_IPC_FIXED_LIST: return TD_OK;
    case TD_IPC_BOOL: return add_buffer(w, array->buffers[1], bitmap_size);
    case TD_IPC_LIST:
    case TD_IPC_LARGE_LIST:
    case TD_IPC_MAP: return add_offsets(w, array, type.width);
    case TD_IPC_STRING:
    case TD_IPC_LARGE_STRING:
    case TD_IPC_BINARY:
    case TD_IPC_LARGE_BINARY: return add_text(w, array, type.width);
    case TD_IPC_STRING_VIEW:
    case TD_IPC_BINARY_VIEW: return add_views(w, array, type.width);
    case TD_IPC_LIST_VIEW:
    case TD_IPC_LARGE_LIST_VIEW:
        TD_TRY(add_buffer(w, array->buffers[1], values_size));
        return add_buffer(w, array->buffers[2], values_size);
    default: return add_buffer(w, array->buffers[1], values_size);
    }
}

static td_status add_array(td_ipc_writer *w, td_arrow_node node) {
    TD_TRY(td_work_charge(&w->out->arena->work, WORK_PER_ARRAY, w->out->err));
    TD_TRY(append(w, &w->nodes, &(td_ipc_node){node.array->length, node.array->null_count}, sizeof(td_ipc_node)));
    TD_TRY(add_buffers(w, td_ipc_type_to_write(node.schema), node.array));
    for (int64_t i = 0; i < node.schema->n_children; i++) TD_TRY(add_array(w, td_arrow_node_child(node, (size_t)i)));
    return TD_OK;
}

/* Writes the arrays that have been added. */
static td_status write_message(td_ipc_writer *w, int64_t dictionary_id, int64_t rows) {
    td_output *out = w->out;
    const td_ipc_batch_header header = {
        dictionary_id, rows, body_size(w), bytes_of(&w->nodes), bytes_of(&w->spans), bytes_of(&w->view_counts)};
    td_ipc_room room;
    TD_TRY(make_room(w, w->nodes.size + w->spans.size + w->view_counts.size, &room));
    td_ipc_bytes message = td_ipc_build_batch(room, &header);

    td_ipc_block block = {.offset = (int64_t)td_output_size(out), .body_size = header.body_size};
    write_prefix(out, message.size);
    write_padded(out, message.bytes, message.size);
    block.metadata_size = (int32_t)((int64_t)td_output_size(out) - block.offset);
    const td_ipc_span *spans = header.spans.bytes;
    for (size_t i = 0; i < w->spans.size / sizeof *spans; i++)
        write_padded(out, ((const void **)w->data.bytes)[i], (size_t)spans[i].size);
    w->nodes.size = w->spans.size = w->view_counts.size = w->data.size = 0;
    TD_TRY(out->status);
    if (!w->is_file) return TD_OK;
    return append(w, dictionary_id < 0 ? &w->batch_blocks : &w->dictionary_blocks, &block, sizeof block);
}

/* Takes two arrays of one type. */
static bool lie_in_same_memory(const struct ArrowArray *a, const struct ArrowArray *b) {
    if (a->length != b->length || a->n_buffers != b->n_buffers) return false;
    for (int64_t i = 0; i < a->n_buffers; i++)
        if (a->buffers[i] != b->buffers[i]) return false;
    for (int64_t i = 0; i < a->n_children; i++)
        if (!lie_in_same_memory(a->children[i], b->children[i])) return false;
    return !a->dictionary || lie_in_same_memory(a->dictionary, b->dictionary);
}

/* Those at or below a node that differ from the last batch's. One that another's values use goes before it. */
static td_status write_dictionaries(td_ipc_writer *w, td_arrow_node node, size_t *next_id) {
    for (int64_t i = 0; i < node.schema->n_children; i++)
        TD_TRY(write_dictionaries(w, td_arrow_node_child(node, (size_t)i), next_id));
    if (!node.schema->dictionary) return TD_OK;
    const td_arrow_node values = {node.schema->dictionary, node.array->dictionary};
    const size_t id = (*next_id)++;
    const bool is_first = id == w->dictionaries.size / sizeof(void *);
    if (is_first) TD_TRY(append(w, &w->dictionaries, (const void *)&values.array, sizeof(void *)));
    TD_TRY(write_dictionaries(w, values, next_id));

    const struct ArrowArray **written = (const struct ArrowArray **)w->dictionaries.bytes + id;
    if (!is_first && lie_in_same_memory(*written, values.array)) return TD_OK;
    if (!is_first && w->is_file)
        return td_fail(w->out->err, TD_ERR_UNWRITABLE, NULL,
                       "the dictionary of %s changes between batches, which an Arrow file cannot hold; ask for an "
                       "Arrow stream",
                       td_quote(td_str(node.schema->name ? node.schema->name : "")).text);
    *written = values.array;
    TD_TRY(add_array(w, values));
    return write_message(w, (int64_t)id, values.array->length);
}

td_status td_ipc_write_batch(td_ipc_writer *writer, td_arrow_node batch) {
    TD_TRY(write_dictionaries(writer, batch, &(size_t){0}));
    for (int64_t i = 0; i < batch.schema->n_children; i++)
        TD_TRY(add_array(writer, td_arrow_node_child(batch, (size_t)i)));
    return write_message(writer, -1, batch.array->length);
}

td_status td_ipc_write_end(td_ipc_writer *writer, const struct ArrowSchema *schema) {
    td_output *out = writer->out;
    write_prefix(out, 0);
    if (!writer->is_file) return out->status;
    td_ipc_bytes dictionaries = bytes_of(&writer->dictionary_blocks), batches = bytes_of(&writer->batch_blocks);
    td_ipc_room room;
    TD_TRY(make_room(writer, td_ipc_schema_room(schema) + dictionaries.size + batches.size, &room));
    td_ipc_bytes footer = td_ipc_build_footer(room, schema, dictionaries, batches);
    td_output_refer(out, footer.bytes, footer.size);
    td_output_copy(out, &(int32_t){(int32_t)footer.size}, sizeof(int32_t));
    td_output_text(out, TD_IPC_FILE_MAGIC);
    return out->status;
}
