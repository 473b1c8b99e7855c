/* NumPy's .npy format. */
#pragma once

#include "core/base/magic.h"
#include "core/io/output.h"
#include "core/tensor/tensor.h"
#include "core/tensor/time_scale.h"

typedef struct {
    td_tensor tensor; /* dtype and shape */
    size_t item_size; /* in the file */
    bool big_endian, fortran_order, utf32;
    td_time_scale times;
    td_string data;
} td_npy_header;

/* What follows the M or m of a dtype: 8, 8[ms] or 8[15m]. */
bool td_npy_parse_times(td_string text, char kind, td_time_scale *times);

td_status td_npy_read_header(td_string file, const td_place *place, bool takes_times, td_npy_header *header,
                             td_error *err);
td_status td_npy_read(td_string file, const td_place *place, td_tensor *tensor, td_arena *arena, td_error *err);
/* Also reads datetime64 and timedelta64, as int64 with INT64_MIN for NaT, unless `times` is NULL. */
td_status td_npy_read_with_times(td_string file, const td_place *place, td_tensor *tensor, td_time_scale *times,
                                 td_arena *arena, td_error *err);
/* The tensor is dense. */
td_status td_npy_write(td_output *out, const td_tensor *tensor);
