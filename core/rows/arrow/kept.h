/* The columns that a job hands on from Arrow batches. */
#pragma once

#include "core/io/output.h"
#include "core/rows/arrow/node.h"
#include "core/rows/inputs.h"

/* Adds a batch's to inputs->kept_batches. Its arrays have no offsets, as in IPC. Its buffers and its schema must last
 * as long as the arena. */
td_status td_keep_arrow_columns(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch);

/* The batch's column for each of kept->names. */
static inline const td_arrow_node *td_kept_columns_of(const td_kept_fields *kept, size_t batch) {
    return (const td_arrow_node *)kept->batches.bytes + batch * kept->count;
}

static inline size_t td_kept_batch_count(const td_kept_fields *kept) {
    return kept->count ? kept->batches.size / sizeof(td_arrow_node) / kept->count : 0;
}

/* Sets kept->fields from the columns, for a reply in text. Times become ISO 8601, and lists and structs JSON. */
td_status td_spell_kept_batches(td_kept_fields *kept, td_spelling spelling, td_arena *arena, td_error *err);
