/* The inputs that a body gives, in any format, and their match to a stored pipeline's declarations. */
#pragma once

#include "core/rows/column.h"
#include "core/stored/stored.h"

typedef struct {
    const td_stored *stored; /* that declares them; NULL for an operator or an inline pipeline */
    td_buffer values;        /* of td_value */
    bool has_records;
    int64_t record_count;    /* after td_inputs_match, also the rows of a row-wise pipeline's columns */
    uint64_t *defaults_used; /* for each declared input; NULL until one is used */
    td_arena *arena;
    td_error *err;
} td_inputs;

/* Appends a zeroed input; one with no name goes by position. NULL on failure. */
td_value *td_inputs_add(td_inputs *inputs, td_string name);

/* Makes `value` the rows of a column, which is spent. */
td_status td_inputs_take_column(td_inputs *inputs, td_column *column, td_value *value);

/* The position of the declared input that a place names or counts to; -1 for one that the pipeline ignores. */
td_status td_inputs_find(const td_inputs *inputs, const td_place *place, int64_t *position);

/* Fills a zeroed tensor for each declared input, taking defaults for the missing ones. */
td_status td_inputs_match(td_inputs *inputs, td_tensor *tensors);
