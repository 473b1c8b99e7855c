/* The numbers of Arrow's IPC format, for C and C++: https://arrow.apache.org/docs/format/Columnar.html. Its metadata
 * are FlatBuffers tables, whose fields go by slot. */
#pragma once

#include <stdint.h>

/* A file is this, padded to 8 bytes; a stream; a footer; the footer's size as an int32; and this again. */
#define TD_IPC_FILE_MAGIC "ARROW1"
/* A message is this; the size of its metadata as an int32, which is 0 at the stream's end; those; and a body. */
#define TD_IPC_CONTINUATION UINT32_C(0xFFFFFFFF)

enum { TD_IPC_ALIGNMENT = 8, TD_IPC_V4 = 3, TD_IPC_V5 = 4 };
enum { TD_IPC_SCHEMA = 1, TD_IPC_DICTIONARY_BATCH, TD_IPC_RECORD_BATCH };
enum { TD_IPC_LZ4, TD_IPC_ZSTD };

typedef enum {
    TD_IPC_NULL = 1,
    TD_IPC_INT,
    TD_IPC_FLOAT,
    TD_IPC_BINARY,
    TD_IPC_STRING,
    TD_IPC_BOOL,
    TD_IPC_DECIMAL,
    TD_IPC_DATE,
    TD_IPC_TIME,
    TD_IPC_TIMESTAMP,
    TD_IPC_INTERVAL,
    TD_IPC_LIST,
    TD_IPC_STRUCT,
    TD_IPC_UNION,
    TD_IPC_FIXED_BINARY,
    TD_IPC_FIXED_LIST,
    TD_IPC_MAP,
    TD_IPC_DURATION,
    TD_IPC_LARGE_BINARY,
    TD_IPC_LARGE_STRING,
    TD_IPC_LARGE_LIST,
    TD_IPC_RUN_ENDS,
    TD_IPC_BINARY_VIEW,
    TD_IPC_STRING_VIEW,
    TD_IPC_LIST_VIEW,
    TD_IPC_LARGE_LIST_VIEW,
} td_ipc_type;

/* The slots of each table. */
enum { TD_IPC_MESSAGE_VERSION, TD_IPC_MESSAGE_KIND, TD_IPC_MESSAGE_HEADER, TD_IPC_MESSAGE_BODY_SIZE };
enum { TD_IPC_SCHEMA_ENDIANNESS, TD_IPC_SCHEMA_FIELDS };
enum {
    TD_IPC_FIELD_NAME,
    TD_IPC_FIELD_NULLABLE,
    TD_IPC_FIELD_TYPE_TAG,
    TD_IPC_FIELD_TYPE,
    TD_IPC_FIELD_DICTIONARY,
    TD_IPC_FIELD_CHILDREN,
    TD_IPC_FIELD_METADATA,
};
enum { TD_IPC_PAIR_KEY, TD_IPC_PAIR_VALUE };
enum { TD_IPC_ENCODING_ID, TD_IPC_ENCODING_INDEX_TYPE, TD_IPC_ENCODING_IS_ORDERED };
enum { TD_IPC_INT_BITS, TD_IPC_INT_IS_SIGNED };
enum {
    TD_IPC_BATCH_ROWS,
    TD_IPC_BATCH_NODES,
    TD_IPC_BATCH_BUFFERS,
    TD_IPC_BATCH_COMPRESSION,
    TD_IPC_BATCH_VIEW_COUNTS
};
enum { TD_IPC_DICTIONARY_ID, TD_IPC_DICTIONARY_DATA, TD_IPC_DICTIONARY_IS_DELTA };
enum { TD_IPC_FOOTER_VERSION, TD_IPC_FOOTER_SCHEMA, TD_IPC_FOOTER_DICTIONARIES, TD_IPC_FOOTER_BATCHES };

/* The items of a batch's nodes, of its buffers, and of a footer's two lists. */
typedef struct {
    int64_t length, null_count;
} td_ipc_node;

typedef struct {
    int64_t offset, size;
} td_ipc_span;

typedef struct {
    int64_t offset;
    int32_t metadata_size, padding;
    int64_t body_size;
} td_ipc_block;
