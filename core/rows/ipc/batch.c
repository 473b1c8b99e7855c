#include "core/rows/ipc/batch.h"

#include "core/rows/ipc/format.h"
#include "core/rows/ipc/inflate.h"
#include "core/rows/ipc/verify.h"

enum { NO_CODEC = -1, BYTES_PER_CELL = 8, WORK_PER_ARRAY = 256 };

/* The three lists shrink from the front, as the fields take their items depth first. */
typedef struct {
    td_ipc_reader *reader;
    td_flat_vector nodes, spans, view_counts;
    td_string body;
    int codec;
} loading;

static td_status take(loading *l, td_flat_vector *list, void *item, size_t size) {
    if (list->count == 0) return td_ipc_fail(l->reader, NULL, "a batch has fewer arrays or buffers than its schema");
    memcpy(item, list->items, size);
    list->items += size;
    list->count--;
    return TD_OK;
}

static td_status take_stored(loading *l, td_string *buffer) {
    td_ipc_span span = {0};
    TD_TRY(take(l, &l->spans, &span, sizeof span));
    if (span.size == 0) span.offset = 0;
    if (td_size_add((uint64_t)span.offset, (uint64_t)span.size) > l->body.size)
        return td_ipc_fail(l->reader, NULL, "a buffer lies outside its batch");
    *buffer = (td_string){l->body.bytes + span.offset, (size_t)span.size};
    return TD_OK;
}

static td_status add_buffer_sizes(loading l, uint64_t *total) {
    while (l.spans.count) {
        td_string buffer = {0};
        TD_TRY(take_stored(&l, &buffer));
        uint64_t inflated = l.codec == NO_CODEC ? 0 : td_ipc_inflated_size(buffer);
        *total = td_size_add(*total, inflated > buffer.size ? inflated : buffer.size);
    }
    return TD_OK;
}

static td_status take_buffer(loading *l, const td_ipc_field *field, td_string *buffer) {
    TD_TRY(take_stored(l, buffer));
    return l->codec == NO_CODEC ? TD_OK : td_ipc_inflate(l->reader, field, l->codec, buffer);
}

/* The interface wants one more buffer after these, with their sizes. */
static td_status take_viewed_buffers(loading *l, td_ipc_field *field) {
    uint64_t count = 0;
    TD_TRY(take(l, &l->view_counts, &count, sizeof count));
    if (count > l->spans.count) return td_ipc_fail(l->reader, field, "the strings' buffers are missing");
    TD_NEW(const void *, buffers, count + 3, l->reader->arena, l->reader->err);
    TD_NEW(int64_t, sizes, count, l->reader->arena, l->reader->err);
    buffers[0] = field->buffers[0];
    buffers[1] = field->buffers[1];
    for (size_t i = 0; i < count; i++) {
        td_string buffer = {0};
        TD_TRY(take_buffer(l, field, &buffer));
        buffers[2 + i] = buffer.bytes;
        sizes[i] = (int64_t)buffer.size;
    }
    buffers[2 + count] = sizes;
    field->array.buffers = buffers;
    field->array.n_buffers = (int64_t)count + 3;
    return TD_OK;
}

static size_t own_buffer_count(const td_ipc_field *field) {
    if (field->storage == TD_IPC_OPAQUE) return field->width;
    return field->storage == TD_IPC_VIEWS ? 2 : (size_t)field->array.n_buffers;
}

/* Nulls, empty structs and the like take no bytes, so a small body can claim any number of them. */
static td_status check_length(loading *l, const td_ipc_field *field, int64_t length) {
    if (length < 0) return td_ipc_fail(l->reader, field, "a length is negative");
    uint64_t bytes = td_size_mul((uint64_t)length, BYTES_PER_CELL);
    return bytes > l->reader->arena->limit ? td_arena_foresee(l->reader->arena, bytes, l->reader->err) : TD_OK;
}

static td_status load(loading *l, td_ipc_field *field) {
    td_ipc_node node = {0};
    TD_TRY(take(l, &l->nodes, &node, sizeof node));
    TD_TRY(td_work_charge(&l->reader->arena->work, WORK_PER_ARRAY, l->reader->err));
    TD_TRY(check_length(l, field, node.length));
    if (node.null_count < 0 || node.null_count > node.length)
        return td_ipc_fail(l->reader, field, "the count of nulls is impossible");
    field->array.length = node.length;
    field->array.null_count = node.null_count;
    size_t sizes[3] = {0};
    for (size_t i = 0; i < own_buffer_count(field); i++) {
        td_string buffer = {0};
        TD_TRY(take_buffer(l, field, &buffer));
        field->buffers[i] = buffer.bytes;
        sizes[i] = buffer.size;
    }
    if (node.null_count == 0) field->buffers[0] = NULL;
    if (field->storage == TD_IPC_VIEWS) TD_TRY(take_viewed_buffers(l, field));
    for (int64_t i = 0; i < field->array.n_children; i++) TD_TRY(load(l, &field->children[i]));
    return td_ipc_verify(l->reader, field, sizes);
}

static td_status start_loading(loading *l, td_ipc_reader *reader, td_flat_table batch, td_string body, int64_t *rows) {
    enum { CODEC, METHOD };
    td_flat_table compression = td_flat_child(batch, TD_IPC_BATCH_COMPRESSION);
    uint8_t codec = (uint8_t)td_flat_integer(compression, CODEC, 1, TD_IPC_LZ4);
    *l = (loading){reader,
                   td_flat_structs(batch, TD_IPC_BATCH_NODES, sizeof(td_ipc_node)),
                   td_flat_structs(batch, TD_IPC_BATCH_BUFFERS, sizeof(td_ipc_span)),
                   td_flat_structs(batch, TD_IPC_BATCH_VIEW_COUNTS, sizeof(int64_t)),
                   body,
                   compression.at ? codec : NO_CODEC};
    *rows = td_flat_integer(batch, TD_IPC_BATCH_ROWS, 8, 0);
    if (codec > TD_IPC_ZSTD || td_flat_integer(compression, METHOD, 1, 0))
        return td_ipc_fail(reader, NULL, "a batch's compression is neither LZ4 nor zstd");
    if (!batch.at || batch.buffer->is_damaged) return td_ipc_fail(reader, NULL, "a batch's header cannot be read");
    return check_length(l, NULL, *rows);
}

td_status td_ipc_measure_batch(td_ipc_reader *reader, td_flat_table batch, td_string body, uint64_t *total) {
    loading l;
    int64_t rows;
    TD_TRY(start_loading(&l, reader, batch, body, &rows));
    return add_buffer_sizes(l, total);
}

td_status td_ipc_read_batch(td_ipc_reader *reader, td_flat_table batch, td_string body, td_ipc_field *columns,
                            size_t count, int64_t *rows) {
    loading l;
    uint64_t size = 0;
    TD_TRY(start_loading(&l, reader, batch, body, rows));
    TD_TRY(add_buffer_sizes(l, &size));
    TD_TRY(td_ipc_charge(reader, size));
    for (size_t i = 0; i < count; i++) {
        TD_TRY(load(&l, &columns[i]));
        if (columns[i].array.length != *rows) return td_ipc_fail(reader, &columns[i], "the length is not the batch's");
    }
    if (l.nodes.count || l.spans.count)
        return td_ipc_fail(reader, NULL, "a batch has more arrays or buffers than its schema");
    return TD_OK;
}
