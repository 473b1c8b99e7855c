/* The loops of core/numbers/loops, compiled once for each instruction set. All give the same text and the same bits. */
#pragma once

#include "core/numbers/batch.h"

#define TD_LOAD(name, values, i) td_load_##name(((const td_stored_##name *)(values))[i])

enum {
    TD_READ_BATCH = 128,               /* numbers that end a batch */
    TD_MOST_READ = TD_READ_BATCH + 32, /* since its last block may bring more */
    TD_LONGEST_WHOLE_PART = 15,        /* of a float. A longer one may lose digits, which has rules of its own */
};

/* The largest magnitude that an integer may have: without a minus sign, and with one. */
typedef struct {
    uint64_t by_sign[2];
} td_integer_limits;

/* What a float's first digits are worth as an integer, by the size of its whole part. */
typedef struct {
    double signed_doubles[2][TD_LONGEST_WHOLE_PART + 1]; /* for 16 digits */
    /* For 19: significand / 2^64 / 2^halvings, rounded down. */
    uint64_t significands[TD_LONGEST_WHOLE_PART + 1];
    unsigned halvings[TD_LONGEST_WHOLE_PART + 1];
} td_scales;

extern td_scales td_digit_scales;

/* Reads at most TD_MOST_READ. Fewer than TD_READ_BATCH means that it can read no more. */
typedef size_t td_batch_reader(td_list_cursor *cursor, void *values, size_t most, const td_integer_limits *limits);
typedef void td_batch_writer(td_number_texts *texts, const void *values, size_t count, const td_separator *separator);

/* Only the wide dtypes have loops, and int64's reader serves every integer. */
typedef struct {
    td_batch_reader *read[TD_DTYPE_COUNT];
    td_batch_writer *write[TD_DTYPE_COUNT];
    const char *(*skim)(const char *at, const char *end, td_skimmed *seen);
} td_number_loops;

extern const td_number_loops td_number_loops_portable, td_number_loops_avx2, td_number_loops_avx512;

const td_number_loops *td_number_loops_selected(void);
