/* What the writers of records as text share. */
#pragma once

#include "core/reply/result.h"

enum { TD_REPLY_RECORD_NS = 16 };

/* Walks a reply's records, of which some have a row of the outputs, and the others a rejection. */
typedef struct {
    const td_result *result;
    int64_t record;
    size_t rejected; /* before it */
} td_record_walk;

/* The rejection of the current record, or NULL. Call it once for each. */
static inline const td_rejection *td_take_rejection(td_record_walk *walk) {
    td_rejections all = walk->result->rejections;
    if (walk->rejected == all.count || all.items[walk->rejected].record != walk->record) return NULL;
    return &all.items[walk->rejected++];
}

static inline td_status td_check_no_output_is_error(const td_result *result, td_error *err) {
    for (size_t i = 0; result->lists_rejections && i < result->outputs.count; i++)
        if (td_string_is(result->outputs.items[i].name, "error"))
            return td_fail(err, TD_ERR_UNWRITABLE, NULL,
                           "the output \"error\" would pass for a bad record's; rename it, or ask for tensors in JSON, "
                           "without layout=records");
    return TD_OK;
}
