#include "core/rows/ipc/read.h"

#include "core/base/magic.h"
#include "core/rows/arrow/read.h"
#include "core/rows/ipc/batch.h"
#include "core/rows/ipc/dictionary.h"
#include "core/rows/ipc/format.h"
#include "core/rows/ipc/schema.h"

enum { WORK_PER_MESSAGE = 1 << 10, BYTES_PER_ROW = 8 };

typedef struct {
    uint32_t continuation;
    int32_t metadata_size;
} prefix;

typedef struct {
    td_ipc_reader reader;
    td_string body;
    td_ipc_field *root;
    size_t schema_size;
    td_records records;
    bool only_measures;
    uint64_t measured;
} reading;

typedef struct {
    td_flatbuffer metadata;
    int64_t kind; /* 0 at the stream's end */
    td_flat_table header;
    td_string body;
} message;

bool td_is_arrow_stream(td_string body) {
    prefix start;
    if (body.size < sizeof start) return false;
    memcpy(&start, body.bytes, sizeof start);
    return start.continuation == TD_IPC_CONTINUATION && start.metadata_size > 0 && start.metadata_size % 4 == 0;
}

bool td_is_arrow_file(td_string body) {
    return body.size >= TD_IPC_ALIGNMENT && memcmp(body.bytes, TD_IPC_FILE_MAGIC "\0", TD_IPC_ALIGNMENT) == 0;
}

static td_status take_bytes(reading *r, size_t *at, uint64_t size, td_string *bytes) {
    if (size > r->body.size - *at)
        return td_fail(r->reader.err, TD_ERR_MALFORMED, NULL,
                       "the Arrow body is cut short: it ends inside a message, after %zu bytes", r->body.size);
    *bytes = (td_string){r->body.bytes + *at, size};
    *at += size;
    return TD_OK;
}

static td_status open_metadata(reading *r, td_string bytes, td_flatbuffer *metadata) {
    if (bytes.size >= INT32_MAX) return td_ipc_fail(&r->reader, NULL, "a header's size is impossible");
    TD_TRY(td_ipc_charge(&r->reader, bytes.size));
    *metadata = (td_flatbuffer){(const uint8_t *)bytes.bytes, bytes.size};
    if ((uintptr_t)bytes.bytes % TD_IPC_ALIGNMENT == 0) return TD_OK;
    TD_NEW(uint8_t, aligned, bytes.size, r->reader.arena, r->reader.err);
    metadata->bytes = memcpy(aligned, bytes.bytes, bytes.size);
    return TD_OK;
}

static td_status fail_message(reading *r, size_t start, const char *problem) {
    return td_ipc_fail(&r->reader, NULL, td_phrase_of("the message at byte %zu %s", start, problem).text);
}

static td_status take_message(reading *r, size_t *at, message *m) {
    size_t start = *at;
    td_string bytes;
    prefix first;
    *m = (message){0};
    TD_TRY(td_work_charge(&r->reader.arena->work, WORK_PER_MESSAGE, r->reader.err));
    TD_TRY(take_bytes(r, at, sizeof first, &bytes));
    memcpy(&first, bytes.bytes, sizeof first);
    if (first.continuation != TD_IPC_CONTINUATION || first.metadata_size < 0)
        return fail_message(r, start, "does not start as one");
    if (first.metadata_size == 0) return TD_OK;
    TD_TRY(take_bytes(r, at, (uint64_t)first.metadata_size, &bytes));
    TD_TRY(open_metadata(r, bytes, &m->metadata));
    td_flat_table root = td_flat_root(&m->metadata);
    int64_t version = td_flat_integer(root, TD_IPC_MESSAGE_VERSION, 2, 0);
    int64_t body_size = td_flat_integer(root, TD_IPC_MESSAGE_BODY_SIZE, 8, 0);
    m->kind = td_flat_integer(root, TD_IPC_MESSAGE_KIND, 1, 0);
    m->header = td_flat_child(root, TD_IPC_MESSAGE_HEADER);
    if (m->metadata.is_damaged || !m->header.at || !m->kind || body_size < 0)
        return fail_message(r, start, "cannot be read");
    if (version != TD_IPC_V4 && version != TD_IPC_V5) return fail_message(r, start, "is not of version 4 or 5");
    return take_bytes(r, at, (uint64_t)body_size, &m->body);
}

static td_status read_schema(reading *r, td_flat_table schema) {
    if (r->only_measures) return TD_OK;
    r->schema_size = schema.buffer->size;
    return td_ipc_read_schema(&r->reader, schema, r->root);
}

static td_status add_rows(reading *r) {
    /* Each batch's columns are matched to the inputs by name. */
    TD_TRY(td_work_charge(&r->reader.arena->work, r->schema_size, r->reader.err));
    TD_TRY(td_ipc_charge(&r->reader, td_size_mul((uint64_t)r->root->array.length, BYTES_PER_ROW)));
    return td_read_arrow_batch(&r->records, &r->root->schema, &r->root->array);
}

static td_status read_message(reading *r, size_t start, const message *m) {
    td_ipc_field *root = r->root;
    bool is_dictionary = m->kind == TD_IPC_DICTIONARY_BATCH;
    if (!is_dictionary && m->kind != TD_IPC_RECORD_BATCH)
        return fail_message(r, start, "is neither a batch nor a dictionary");
    if (r->only_measures) {
        td_flat_table batch = is_dictionary ? td_flat_child(m->header, TD_IPC_DICTIONARY_DATA) : m->header;
        return td_ipc_measure_batch(&r->reader, batch, m->body, &r->measured);
    }
    if (is_dictionary) return td_ipc_read_dictionary(&r->reader, m->header, m->body, root);
    TD_TRY(td_ipc_read_batch(&r->reader, m->header, m->body, root->children, (size_t)root->array.n_children,
                             &root->array.length));
    return root->array.length ? add_rows(r) : TD_OK;
}

static td_status read_stream(reading *r) {
    size_t at = 0;
    message m;
    TD_TRY(take_message(r, &at, &m));
    if (m.kind != TD_IPC_SCHEMA) return fail_message(r, 0, "is not a schema");
    TD_TRY(read_schema(r, m.header));
    while (at < r->body.size) {
        size_t start = at;
        TD_TRY(take_message(r, &at, &m));
        if (!m.kind) break;
        TD_TRY(read_message(r, start, &m));
    }
    if (at == r->body.size) return TD_OK;
    return td_fail(r->reader.err, TD_ERR_MALFORMED, NULL,
                   "the Arrow stream ends at byte %zu, but the body goes on; send all batches in one stream", at);
}

static td_status read_blocks(reading *r, td_flat_vector blocks, int64_t kind) {
    for (size_t i = 0; i < blocks.count; i++) {
        td_ipc_block block;
        memcpy(&block, blocks.items + i * sizeof block, sizeof block);
        size_t at = (size_t)block.offset;
        if (at > r->body.size) return td_ipc_fail(&r->reader, NULL, "its footer lists a batch outside the file");
        message m;
        TD_TRY(take_message(r, &at, &m));
        if (m.kind != kind) return fail_message(r, (size_t)block.offset, "is not what the footer lists");
        TD_TRY(read_message(r, (size_t)block.offset, &m));
    }
    return TD_OK;
}

/* By its footer, since a file's dictionaries may lie after the batches that use them. */
static td_status read_file(reading *r) {
    uint32_t size;
    size_t magic = strlen(TD_IPC_FILE_MAGIC), tail = sizeof size + magic;
    const char *end = r->body.bytes + r->body.size;
    if (r->body.size < TD_IPC_ALIGNMENT + tail || memcmp(end - magic, TD_IPC_FILE_MAGIC, magic) != 0)
        return td_fail(r->reader.err, TD_ERR_MALFORMED, NULL,
                       "the Arrow file is cut short, or its writer was not closed: it has no footer");
    memcpy(&size, end - tail, sizeof size);
    if (size > r->body.size - tail) return td_ipc_fail(&r->reader, NULL, "its footer is larger than the file");
    td_flatbuffer metadata;
    TD_TRY(open_metadata(r, (td_string){end - tail - size, size}, &metadata));
    td_flat_table footer = td_flat_root(&metadata);
    td_flat_vector dictionaries = td_flat_structs(footer, TD_IPC_FOOTER_DICTIONARIES, sizeof(td_ipc_block));
    td_flat_vector batches = td_flat_structs(footer, TD_IPC_FOOTER_BATCHES, sizeof(td_ipc_block));
    TD_TRY(read_schema(r, td_flat_child(footer, TD_IPC_FOOTER_SCHEMA)));
    TD_TRY(read_blocks(r, dictionaries, TD_IPC_DICTIONARY_BATCH));
    return read_blocks(r, batches, TD_IPC_RECORD_BATCH);
}

/* A pass over the headers alone, so that a body that is cut or too large is refused before any of it is inflated. */
static td_status check_size(const td_inputs *inputs, td_string body, bool is_file) {
    reading r = {{inputs->arena, inputs->err}, body, .only_measures = true};
    TD_TRY(is_file ? read_file(&r) : read_stream(&r));
    return r.measured > inputs->arena->limit ? td_arena_foresee(inputs->arena, r.measured, inputs->err) : TD_OK;
}

static td_status fail_format(td_string body, td_error *err) {
    const char *hint = td_foreign_format(body);
    if (hint) return td_fail(err, TD_ERR_MALFORMED, NULL, "the body is not Arrow%s", hint);
    if (td_starts_with(body, "\x1F\x8B")) {
        td_error_set(err, TD_ERR_MALFORMED, NULL, "the body is not Arrow; this is gzip");
        return td_error_advise(err, TD_DECLARE_GZIP);
    }
    return td_fail(err, TD_ERR_MALFORMED, NULL,
                   "the body is not Arrow: a stream starts with the bytes FF FF FF FF, and a file with ARROW1");
}

td_status td_read_ipc(td_inputs *inputs, td_string body) {
    bool is_file = td_is_arrow_file(body);
    if (!is_file && !td_is_arrow_stream(body)) return fail_format(body, inputs->err);
    if (!inputs->stored)
        return td_fail(inputs->err, TD_ERR_MALFORMED, NULL,
                       "the body is Arrow, which only a stored pipeline reads; send JSON, safetensors or .npy");
    TD_TRY(check_size(inputs, body, is_file));
    TD_NEW(td_ipc_field, root, 1, inputs->arena, inputs->err);
    reading r = {{inputs->arena, inputs->err}, body, root};
    TD_TRY(td_records_start(&r.records, inputs, &td_place_records));
    TD_TRY(is_file ? read_file(&r) : read_stream(&r));
    if (r.records.count == 0) TD_TRY(add_rows(&r)); /* the types alone give the outputs their shapes */
    TD_TRY(td_records_finish(&r.records));
    return td_require_input(inputs, r.records.list, "");
}
