/* The inputs that a body gives, in any format. */
#pragma once

#include "core/rows/column.h"
#include "core/rows/kept.h"
#include "core/rows/rejections.h"
#include "core/stored/stored.h"

typedef struct {
    td_string name, text; /* a null has NULL bytes */
} td_common_field;

/* All zeros are the defaults. */
typedef struct {
    int64_t first_record;      /* the number that errors give the first, where a job is one batch of many */
    int64_t first_line;        /* the same for a text's first line; 0 stands for 1 */
    bool skips_bad_records;    /* lists them, and goes on with the others. The pipeline must be row-wise. */
    bool ignores_extra_fields; /* whatever the pipeline says */
    bool needs_utf8_outputs;   /* so a record is bad if one of its strings is not, in a row-wise pipeline */

    const td_string *kept_names; /* of the fields to hand on, whether or not an input reads them; never unknown ones */
    size_t kept_count;

    /* For CSV, and for a piece of JSON Lines: */
    const td_common_field *common_fields; /* see csv/common.h */
    size_t common_count;
} td_read_options;

typedef struct {
    const td_stored *stored; /* that declares them; NULL for an operator or an inline pipeline */
    td_read_options options;
    td_buffer values; /* of td_value */
    bool has_records;
    bool is_table;               /* its records all have the same fields */
    bool has_input;              /* a record had a field that an input reads, or a list or a null on the way to one */
    bool has_extra_columns;      /* which were passed over */
    int64_t record_count;        /* after td_inputs_match, also the rows of a row-wise pipeline's columns */
    td_defaults_taken *defaults; /* for each declared input; NULL until one is used */

    td_error *earliest_fault; /* if set, it gives way to the refusal of any earlier record */
    td_buffer kept_batches;   /* of td_arrow_node: options.kept_count for each Arrow batch */
    td_buffer rejections;     /* of td_rejection */
    td_buffer *omitted;       /* for each declared input, as in td_column; NULL until one has omitted a row */

    td_string text;           /* whose lines hold the records; else NULL bytes */
    td_buffer record_starts;  /* in `text`: a const char * for each record, rejected ones too, and then spare room */
    td_buffer kept_fields;    /* of td_kept_field: options.kept_count for each of those records */
    td_kept_list *kept_lists; /* for each kept name; NULL until there is one */
    size_t counted_bytes;     /* see td_line_at */
    int64_t counted_lines;
    const int64_t *record_lines; /* NULL until td_count_record_lines */

    td_arena *arena;
    td_error *err;
} td_inputs;

/* The position of a name among the kept ones, or -1. */
static inline int64_t td_kept_position(const td_read_options *options, td_string name) {
    for (size_t i = 0; i < options->kept_count; i++)
        if (td_string_equal(name, options->kept_names[i])) return (int64_t)i;
    return -1;
}

/* Whether a column is a kept field, or holds one. */
static inline bool td_holds_kept_field(const td_read_options *options, td_string column) {
    for (size_t i = 0; i < options->kept_count; i++) {
        td_string name = options->kept_names[i];
        if (td_kept_name_pass(&name, column)) return true;
    }
    return false;
}

/* Whether the input takes its default if nothing at all is given for it. */
static inline bool td_inputs_may_lack(const td_inputs *inputs, const td_declaration *input) {
    bool are_loose_records = inputs->has_records && !inputs->is_table;
    return input->presence == TD_OPTIONAL || (input->presence == TD_OPTIONAL_IN_RECORDS && are_loose_records);
}

/* Appends a zeroed input; one with no name goes by position. NULL on failure. */
td_value *td_inputs_add(td_inputs *inputs, td_string name);

/* To count in, and then to give to td_inputs_count_defaults. */
static inline td_defaults_taken td_inputs_no_defaults(const td_inputs *inputs) {
    return (td_defaults_taken){.notes_rows = inputs->options.skips_bad_records};
}

td_status td_inputs_count_defaults(td_inputs *inputs, const td_declaration *input, td_defaults_taken taken);
/* Says which rows, all of rejected records, an input's tensor lacks. */
td_status td_inputs_omit(td_inputs *inputs, const td_declaration *input, td_buffer rows);

void td_inputs_start_column(const td_inputs *inputs, const td_declaration *input, td_column *column);
/* Makes `value` the rows of a column, which is spent. */
td_status td_inputs_take_column(td_inputs *inputs, td_column *column, td_value *value);

enum { TD_EXTRA_INPUT = -1, TD_SIMILAR_INPUT = -2, TD_WORK_PER_NAME = 32 };

static inline bool td_inputs_ignore_extra(const td_inputs *inputs) {
    return inputs->stored->ignores_extra_fields || inputs->options.ignores_extra_fields;
}

/* The position of the declared input that a place names or counts to. TD_EXTRA_INPUT is to be passed over.
 * TD_SIMILAR_INPUT is a name that only td_inputs_find_similar can settle, once all exact names are known. */
td_status td_inputs_find(td_inputs *inputs, const td_place *place, int64_t *position);
/* `given` has a flag for each declared input. */
td_status td_inputs_find_similar(td_inputs *inputs, const td_place *place, const bool *given, int64_t *position);
/* Makes those flags, from the values so far. */
td_status td_inputs_flag_given(const td_inputs *inputs, bool **given);
