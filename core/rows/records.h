/* Gathers a stored pipeline's inputs from records, in any format:
 *
 *     td_records_start
 *     for each record: give the values that it has to their columns, then td_records_end_record
 *     td_records_finish
 *
 * A column is left behind by the records that lack its field, and catches up when it is next needed. So a record costs
 * only as much as it has. */
#pragma once

#include "core/rows/inputs.h"

extern const td_place td_place_records;

/* What one request knows of a node of the pipeline's paths. */
typedef struct {
    uint64_t seen_in;  /* the last scope in which it had a value */
    td_buffer members; /* for the JSON reader: what the last object here had */
} td_node_state;

typedef struct {
    td_inputs *inputs;
    const td_stored *stored;
    const td_place *list; /* whose items the records are, in messages */
    int64_t count;        /* that have ended */
    td_column *columns;   /* for each declared input */
    td_node_state *nodes; /* by number */
    uint64_t scope;       /* numbers the record, or the item of a list, in which a field may come once */
    uint64_t last_scope;
    td_buffer missing_nodes; /* of the current record: see td_records_miss */
    const td_column *stuck;  /* one that could not catch up; its rows count to the record at fault */
    td_arena *arena;
    td_error *err;
} td_records;

/* `list` must last as long as the job. */
td_status td_records_start(td_records *records, td_inputs *inputs, const td_place *list);

/* The slow part of td_records_column. */
td_status td_records_catch_up(td_records *records, td_column *column);

/* The column of a declared input, ready for the current record's row. */
static inline td_status td_records_column(td_records *records, size_t input, td_column **column) {
    *column = &records->columns[input];
    return (*column)->rows == records->count ? TD_OK : td_records_catch_up(records, *column);
}

/* Says that the current record has a missing value, such as null, for an object or a list that inputs lie in. They
 * are missing too, unless the record gives them under their dotted names. */
td_status td_records_miss(td_records *records, const td_path_node *node);

td_status td_records_end_record(td_records *records);
/* Passes on the status of reading a record. A refusal of its content gets the record at fault in err->record. */
td_status td_records_blame(const td_records *records, td_status status);

/* Adds an input for each that the records had. One that they lacked may still come as a column. */
td_status td_records_finish(td_records *records);
/* Refuses records that had no input at all, which would be all defaults. `cause` is a guess, or "". */
td_status td_records_require_input(const td_records *records, const char *cause);

/* For a member of `parent`, or a table's column, that no input reads: OK if the pipeline ignores those. */
td_status td_records_check_unread(const td_records *records, const td_path_node *parent, const td_place *place);
/* "age, city, user.id": the fields that inputs are read from, as many as fit. */
td_phrase td_field_names_text(const td_stored *stored);
