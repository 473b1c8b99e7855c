/* The one rule for missing values: which are missing, and what stands in for them. */
#pragma once

#include "core/stored/missing.h"

/* Turns one scalar of any format into an element of the input's dtype, unless it is missing. `text` is a string's
 * content, or any other scalar as it is written. A refusal says what is wrong in `problem`. */
td_status td_cell_convert(const td_declaration *input, td_json_kind kind, td_string text, void *element, bool *missing,
                          td_phrase *problem);

/* What a missing element becomes. */
typedef struct {
    const void *element; /* NULL if nothing: the gap is an error */
    bool is_default;     /* it is declared, and not a float's NaN */
} td_filler;

/* An element is a whole row, as in a vector of ages, or else an item inside a row's list. */
td_filler td_filler_of(const td_declaration *input, bool is_row);
/* The end of a message about a gap that has no filler, after the missing value: "counts as missing, and ...". */
td_phrase td_unfilled_text(const td_declaration *input, bool is_row);

/* The missing elements of one tensor. A reader marks those that its format shows, and then has all of them filled. */
typedef struct td_gaps {
    td_element_rule rule; /* that marks the gaps of a JSON literal */
    const td_declaration *input;
    bool are_rows;
    bool null_is_nan; /* as in a float tensor's "data" */
    size_t count;
    uint8_t *marks;         /* 1 for each missing element; NULL until there is one */
    size_t last_converted;  /* by `rule`, and so the element that it has refused, if any */
    uint64_t defaults_used; /* by td_gaps_fill */
    td_arena *arena;
    td_error *err;
    /* Set by a reader whose elements are not a tensor's rows, to say where a refused one lies. */
    td_status (*refuse)(struct td_gaps *gaps, size_t index, td_status code, const char *problem);
} td_gaps;

td_gaps td_gaps_start(const td_declaration *input, bool are_rows, size_t count, td_arena *arena, td_error *err);
td_status td_gaps_mark(td_gaps *gaps, size_t index);
/* Starts from a copy of `marks`, which has at least one 1. */
td_status td_gaps_mark_all(td_gaps *gaps, const uint8_t *marks);
/* Refuses the value of one element of the tensor. */
td_status td_gaps_refuse(td_gaps *gaps, const td_tensor *tensor, size_t index, td_status code, const td_place *place,
                         const char *problem);

static inline bool td_is_gap(const td_gaps *gaps, size_t index) {
    return gaps->marks && gaps->marks[index];
}

/* Marks the elements that "missing" lists. The tensor has the input's dtype. */
td_status td_gaps_mark_listed(td_gaps *gaps, const td_tensor *tensor);

/* Fills the marked elements in place, or refuses the first one. */
td_status td_gaps_fill(td_gaps *gaps, const td_tensor *tensor, const td_place *place);

/* If the filler is NaN and each gap holds it already, as pandas' gaps do, counts them and drops the marks. The tensor
 * is only read, so a borrowed one then needs no copy. */
td_status td_gaps_settle_nans(td_gaps *gaps, const td_tensor *tensor);
