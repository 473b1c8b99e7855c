/* Gathers a stored pipeline's inputs from records, in any format:
 *
 *     td_records_start
 *     for each record: td_records_begin_record, give its values to their columns, td_records_end_record;
 *                      or, if any of that fails, td_records_reject
 *     td_records_finish
 *
 * A column is left behind by the records that lack its field, and catches up when it is next needed. So a record costs
 * only as much as it has. */
#pragma once

#include "core/rows/names.h"
#include "core/rows/skipping.h"

extern const td_place td_place_records;
/* For a caller that numbers the rows itself: a reason says "age" and "the row", not "records[3].age". */
extern const td_place td_place_rows;

/* What one request knows of a node of the pipeline's paths. */
typedef struct {
    uint64_t seen_in;  /* the last scope in which it had a value */
    td_buffer members; /* for the JSON reader: what the last object here had */
    td_buffer similar; /* and the members of this one whose names wait for its end */
} td_node_state;

typedef struct {
    td_inputs *inputs;
    const td_stored *stored;
    const td_place *list; /* whose items the records are, in messages */
    bool is_event;        /* the body is the one record, so no pointer has its index */
    int64_t count;        /* that have ended */
    td_column *columns;   /* for each declared input */
    td_node_state *nodes; /* by number */
    uint64_t scope;       /* numbers the record, or the item of a list, in which a field may come once */
    uint64_t last_scope;
    td_buffer missing_nodes; /* of the current record: see td_records_miss */
    td_column_mark *marks;   /* of the columns before the current record; NULL unless they may be rolled back */
    const td_column *stuck;  /* one that could not catch up; its rows count to the record at fault */
    td_arena *arena;
    td_error *err;
} td_records;

/* `list` must last as long as the job. */
td_status td_records_start(td_records *records, td_inputs *inputs, const td_place *list);

/* `start` is where the record begins in inputs->text, if there is such a text. */
td_status td_records_begin_record(td_records *records, const char *start);
/* The same without td_records_mark, which the reader must call before it rejects the record. */
td_status td_records_note_start(td_records *records, const char *start);

/* NULL if there is none of that name. */
const td_common_field *td_find_common_field(const td_read_options *options, td_string name);

/* Starts the current record's kept fields afresh, each as the common field of its name, or else as absent. */
td_status td_start_kept_fields(td_records *records, td_kept_field **fields);

static inline td_place td_records_place_of(const td_records *records, int64_t row) {
    return (td_place){records->list, .index = records->inputs->options.first_record + row,
                      .implied = records->is_event};
}

/* Of the current record. */
static inline td_place td_records_place(const td_records *records) {
    return td_records_place_of(records, records->count);
}

/* A td_is_given for a td_records: whether the current record, or item, has had a value at the node. */
static inline bool td_is_in_scope(const void *context, size_t node) {
    const td_records *records = context;
    return records->nodes[node].seen_in == records->scope;
}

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
/* Ends a record whose reading failed. TD_OK if it is skipped; else `status`, which if a refusal gets its record. */
td_status td_records_reject(td_records *records, td_status status);

/* For a reader that takes many records at once, and may have to take them back. */
td_status td_records_mark(td_records *records);
void td_records_roll_back(td_records *records);

/* Adds an input for each that the records had. One that they lacked may still come as a column. */
td_status td_records_finish(td_records *records);
/* Then refuses records that had no input at all, which would be all defaults. `cause` is a guess, or "". */
td_status td_require_input(const td_inputs *inputs, const td_place *list, const char *cause);

/* "user.id"; with a "*" in the path, the list's name. */
td_phrase td_field_name(const td_path *path);
/* "age, city, user.id": the fields that inputs are read from, as many as fit. */
td_phrase td_field_names_text(const td_stored *stored);
