/* A field of a body's schema, with the array that the latest batch gave it. */
#pragma once

#include "core/memory/arena.h"
#include "core/rows/arrow/cells.h"

/* The buffers that follow the validity bitmap. */
typedef enum {
    TD_IPC_OPAQUE, /* it has no bitmap either, and nothing reads a buffer of it: null, unions, run ends */
    TD_IPC_BITS,
    TD_IPC_VALUES,
    TD_IPC_TEXT,     /* offsets and bytes */
    TD_IPC_VIEWS,    /* views, and any number of buffers of bytes */
    TD_IPC_ITEMS,    /* offsets */
    TD_IPC_RANGES,   /* starts and lengths */
    TD_IPC_CHILDREN, /* none: a struct, or a fixed list */
} td_ipc_storage;

typedef struct td_ipc_field {
    struct ArrowSchema schema;
    struct ArrowArray array; /* empty until a batch comes */
    const void *buffers[3];  /* the array's, unless it has views */
    td_place place;
    td_ipc_storage storage;
    size_t width; /* the bytes of a value, offset or view; a child's cells for each cell; an opaque one's buffers */
    bool is_utf8, is_signed;
    struct td_ipc_field *children;

    struct td_ipc_field *dictionary; /* if the values are indices into one */
    int64_t dictionary_id;
    struct td_ipc_field *next_encoded; /* with a dictionary */
    struct td_ipc_joined *joined;      /* of a dictionary's values and all below them, once a delta has come */
} td_ipc_field;

enum { TD_IPC_LONGEST_INLINE = 12 };

typedef struct {
    int32_t size, prefix, buffer, start; /* a string that is short enough lies in the last three */
} td_ipc_view;

static inline bool td_ipc_is_present(const struct ArrowArray *array, size_t position) {
    return !array->buffers[0] || td_arrow_bit_at(array->buffers[0], position);
}

/* What the reading of one body shares. */
typedef struct {
    td_arena *arena;
    td_error *err;
    uint64_t charged;
    void *zstd; /* a context, once one is needed */
} td_ipc_reader;

/* Charges bytes that are to be looked at. Any number of references may lead to the same ones, so their sum has to fit
 * in the memory limit, as if they were copies. */
static inline td_status td_ipc_charge(td_ipc_reader *reader, uint64_t bytes) {
    reader->charged = td_size_add(reader->charged, bytes);
    if (reader->charged > reader->arena->limit) return td_arena_foresee(reader->arena, reader->charged, reader->err);
    return td_work_charge(&reader->arena->work, bytes, reader->err);
}

/* `field` may be NULL. */
static inline td_status td_ipc_fail(const td_ipc_reader *reader, const td_ipc_field *field, const char *problem) {
    if (!field || !field->place.key.bytes)
        return td_fail(reader->err, TD_ERR_MALFORMED, NULL, "the Arrow body is damaged: %s", problem);
    return td_fail(reader->err, TD_ERR_MALFORMED, &field->place, "the Arrow body is damaged: in column %s, %s",
                   td_place_text(&field->place).text, problem);
}
