/* The loops of core/numbers/loops, compiled once for each instruction set. All give the same text and the same bits. */
#pragma once

#include "core/kernels/isa.h"
#include "core/numbers/batch.h"
#include "core/numbers/scattered.h"

#define TD_LOAD(name, values, i) td_load_##name(((const td_stored_##name *)(values))[i])

enum {
    TD_READ_BATCH = 128,               /* numbers that end a batch */
    TD_MOST_READ = TD_READ_BATCH + 32, /* since its last block may bring more */
};

/* The largest magnitude that an integer may have: without a minus sign, and with one. */
typedef struct {
    uint64_t by_sign[2];
} td_integer_limits;

/* Reads at most TD_MOST_READ. Fewer than TD_READ_BATCH means that it can read no more. */
typedef size_t td_batch_reader(td_list_cursor *cursor, void *values, size_t most, const td_integer_limits *limits);
typedef void td_batch_writer(td_number_texts *texts, const void *values, size_t count, const td_separator *separator);

/* Only the wide dtypes have loops, and int64's reader serves every integer. */
typedef struct {
    td_batch_reader *read[TD_DTYPE_COUNT];
    const char *(*skim)(const char *at, const char *end, td_skimmed *seen);
    void (*convert)(const td_found_float *found, size_t count, td_dtype dtype, void *values);
} td_number_readers;

typedef struct {
    td_batch_writer *write[TD_DTYPE_COUNT];
} td_number_writers;

extern const td_number_readers *const td_number_readers_by_isa[TD_ISA_COUNT];
extern const td_number_writers *const td_number_writers_by_isa[TD_ISA_COUNT];
