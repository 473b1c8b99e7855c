/* The bad records that a job has skipped, and the one search for them. */
#pragma once

#include "core/memory/buffer.h"

/* An error, in little room. Its numbers are as in td_error. */
typedef struct {
    int64_t record, line, step;
    td_status code;
    td_string message, at;
    td_string reason; /* the message, without the line and the record before it */
    size_t serial;    /* counts them in the order of their finding */
} td_rejection;

typedef struct {
    const td_rejection *items;
    size_t count;
} td_rejections;

enum { TD_WORK_PER_REFUSAL = 1000 }; /* of wording it */

/* Appends the refusal in `err`, which has its record, to a buffer of td_rejection. */
td_status td_rejections_add(td_buffer *found, td_arena *arena, td_error *err);
/* Puts them in the order of their records, and keeps the first that was found for each. */
td_rejections td_rejections_sort(td_buffer *found);

/* For work that takes many rows at once, and stops at any bad one. */
typedef struct {
    /* Does the work for the rows [first, end). A refusal undoes it, and may set *suspect to the row that it blames. */
    td_status (*attempt)(void *context, int64_t first, int64_t end, int64_t *suspect);
    /* Follows the refusal of one row alone. The search goes on if this gives TD_OK. */
    td_status (*reject)(void *context, int64_t row, td_status status);
    void *context;
} td_search;

/* Call it once an attempt at all `count` rows has been refused, with its suspect, or -1. Every row then comes, in
 * order, either to a good attempt or to `reject`. The work is linear in the rows, however many are bad. */
td_status td_search_rows(const td_search *search, int64_t count, int64_t suspect);
