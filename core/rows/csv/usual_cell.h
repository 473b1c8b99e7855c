/* The hot path of CSV: a cell that is one number or text, perhaps in quotes, and that no rule but its dtype's touches.
 * Anything else is left as it is, for cell.h. */
#pragma once

#include "core/io/json/quick_element.h"
#include "core/rows/csv/cursor.h"
#include "core/rows/csv/due_floats.h"
#include "core/rows/records.h"
#include "core/stored/gap_words.h"

/* How the cells of one column are read. */
typedef struct {
    const td_path_node *node; /* NULL if they are passed over */
    td_string name;
    td_column *direct; /* if they are the single values of one input alone; else NULL */
    td_dtype dtype;    /* of that input */
    size_t width;
    bool screens_values; /* as missing */
    td_due_floats *due;  /* if they are floats whose values can wait; else NULL */
    bool must_be_empty, is_last;
} td_csv_plan;

/* Below, `at` is before `end`, and a line feed is the last byte before that. Each function returns where the cell ends,
 * or NULL to leave it to the full rules. */

/* The cell's content stops here. The last column's is due to end the line, and any other to have a separator. */
TD_INLINE const char *td_csv_close_cell(const td_csv_plan *plan, const char *stop, bool is_quoted, char separator) {
    if (is_quoted && *stop++ != '"') return NULL;
    return (plan->is_last ? td_csv_is_line_end(*stop) : *stop == separator) ? stop : NULL;
}

TD_INLINE const char *td_csv_usual_text(const td_csv_plan *plan, const char *at, const char *end, char separator,
                                        td_string *text) {
    if (*at == ' ') return NULL;
    bool is_quoted = *at == '"';
    const char *stop = is_quoted ? td_csv_find_cell_end(++at, end, '"') : td_csv_find_cell_end(at, end, separator);
    *text = td_span(at, stop);
    return text->size > TD_CSV_LARGEST_CELL ? NULL : td_csv_close_cell(plan, stop, is_quoted, separator);
}

TD_INLINE const char *td_csv_usual_number(const td_csv_plan *plan, const char *at, const char *end, char separator) {
    enum { LONGEST_NUMBER = 64 };
    bool is_quoted = *at == '"';
    if (__builtin_expect(is_quoted, 0)) at++;
    if (plan->due && end - at >= TD_FLOAT_READ_AHEAD) {
        const char *stop = td_find_float(at, td_next_due_float(plan->due, at));
        if (stop && (stop = td_csv_close_cell(plan, stop, is_quoted, separator))) {
            td_add_due_float(plan->due, plan->direct);
            return stop;
        }
    }
    const char *stop = td_quick_element(at, end, plan->dtype, plan->direct->free, 0);
    return stop && stop - at <= LONGEST_NUMBER ? td_csv_close_cell(plan, stop, is_quoted, separator) : NULL;
}

/* Adds (1) or takes back (-1) the row of a usual cell, whose element stays where it is. */
TD_INLINE void td_csv_count_cell(const td_csv_plan *plan, int rows) {
    if (!plan->direct) return;
    plan->direct->free += rows * (ptrdiff_t)plan->width;
    plan->direct->rows += rows;
}

TD_INLINE const char *td_csv_read_usual_cell(const td_csv_plan *plan, const char *at, const char *end, char separator) {
    td_column *column = plan->direct;
    if (!column)
        return plan->node || plan->must_be_empty ? NULL : td_csv_usual_text(plan, at, end, separator, &(td_string){0});
    /* With no declared shape, the first row fixes the rank. */
    if (!column->rank_is_fixed || column->row.rank != 0) return NULL;
    if ((size_t)(column->end - column->free) <= plan->width && !td_column_make_room(column, 1)) return NULL;
    const char *stop;
    if (plan->dtype == TD_STRING) {
        td_string *text = (td_string *)column->free;
        stop = td_csv_usual_text(plan, at, end, separator, text);
        if (!stop || !text->size || td_is_gap_word(column->input->csv_gap_words, *text)) return NULL;
    } else {
        stop = td_csv_usual_number(plan, at, end, separator);
    }
    if (!stop || (plan->screens_values && td_needs_full_rules(column->input, column->free))) return NULL;
    td_csv_count_cell(plan, 1);
    return stop;
}
