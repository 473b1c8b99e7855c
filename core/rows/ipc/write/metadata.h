/* The FlatBuffers of Arrow's IPC format: C's view of the library's builder, which allocates nothing here. */
#pragma once

#include "core/rows/arrow/abi.h"
#include "core/rows/ipc/format.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const void *bytes;
    size_t size;
} td_ipc_bytes;

/* Aligned to 8 bytes, and under 2 GiB. It is twice what its contents take at most. */
typedef struct {
    void *bytes;
    size_t size;
} td_ipc_room;

/* The room that a table takes at most, beside its schema and its lists. */
enum { TD_IPC_TABLE_ROOM = 512 };

/* The room for the children of a struct, as a schema. */
size_t td_ipc_schema_room(const struct ArrowSchema *schema);

typedef struct {
    int64_t dictionary_id; /* -1 for a batch of records */
    int64_t rows, body_size;
    td_ipc_bytes nodes, spans, view_counts; /* of td_ipc_node, td_ipc_span and int64_t */
} td_ipc_batch_header;

/* Each gives bytes within the room. Dictionaries are numbered from 0, depth first and parent first. */
td_ipc_bytes td_ipc_build_schema(td_ipc_room room, const struct ArrowSchema *schema);
td_ipc_bytes td_ipc_build_batch(td_ipc_room room, const td_ipc_batch_header *header);
/* The lists are of td_ipc_block. */
td_ipc_bytes td_ipc_build_footer(td_ipc_room room, const struct ArrowSchema *schema, td_ipc_bytes dictionaries,
                                 td_ipc_bytes batches);

#ifdef __cplusplus
}
#endif
