/* Writes batches of Arrow's C Data Interface in the IPC format. The output refers to large buffers, so they must last
 * as long as it does. */
#pragma once

#include "core/io/output.h"
#include "core/rows/arrow/node.h"

/* Start with zeros but for the first two. */
typedef struct {
    td_output *out; /* with nothing in it yet */
    bool is_file;
    td_buffer dictionary_blocks, batch_blocks; /* of td_ipc_block */
    td_buffer dictionaries;                    /* for each, the const struct ArrowArray * that was written last */
    td_buffer nodes, spans, view_counts, data; /* of the message in hand; `data` has a pointer for each span */
} td_ipc_writer;

/* `schema` is a struct's, and the same in all three. Refuses a type that cannot be written. */
td_status td_ipc_write_schema(td_ipc_writer *writer, const struct ArrowSchema *schema);
/* No array in it has an offset or an uncounted number of nulls. Its dictionaries' structs last until the end. */
td_status td_ipc_write_batch(td_ipc_writer *writer, td_arrow_node batch);
td_status td_ipc_write_end(td_ipc_writer *writer, const struct ArrowSchema *schema);
