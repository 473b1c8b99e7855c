/* For an operator's `review`, which finds what loads in a stored pipeline but is probably not what its author meant. */
#pragma once

#include "core/memory/buffer.h"
#include "core/op/op.h"

struct td_review {
    const td_call *call; /* as it is bound; NULL for what is about no step */
    size_t step;
    bool has_checks; /* with which a file shows that it means what it says */
    /* An input's name in the file. */
    td_phrase (*name_of)(const td_review *review, size_t input);
    /* The float64 values of an input that the file writes with no dtype. Any other input gets no data. */
    td_status (*read_as_written)(const td_review *review, size_t input, td_tensor *exact);
    td_buffer scanned;            /* the data of tables that have been read through */
    td_buffer warnings;           /* of const char * */
    td_buffer concealed_warnings; /* the same, with no value of a constant */
    td_arena *arena;
    td_error *err;
};

/* One line, with the cause and what mends it. */
td_status td_review_warn(td_review *review, const char *format, ...) TD_PRINTF(2);
/* For what is almost surely a mistake in an input: refuses the file, unless it has checks. `fault` has the mend, and
 * quotes no value. */
td_status td_review_refuse(td_review *review, size_t input, const char *fault);
/* Steps may share a large table, which only the first of them need read through. */
td_status td_review_note_scan(td_review *review, const td_tensor *table, bool *is_first);

static inline bool td_review_has_values(const td_review *review, size_t input) {
    return review->call->in[input] && !td_is_type(review->call->in[input]);
}

/* Reviews for an operator whose later inputs have a value for each column of its first. With the second, one column
 * meets any number of values. */
td_status td_review_statistics(td_review *review);
td_status td_review_operands(td_review *review);
