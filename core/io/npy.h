/* Reading NumPy's .npy format. */
#pragma once

#include "core/tensor/tensor.h"

#define TD_NPY_MAGIC "\x93NUMPY"

static inline bool td_is_npy(td_string file) {
    return td_starts_with(file, TD_NPY_MAGIC);
}

typedef struct {
    td_tensor tensor; /* dtype and shape */
    size_t item_size; /* in the file */
    bool big_endian, fortran_order, utf32;
    td_string data;
} td_npy_header;

td_status td_npy_read_header(td_string file, const td_place *place, td_npy_header *header, td_error *err);
td_status td_npy_read(td_string file, const td_place *place, td_tensor *tensor, td_arena *arena, td_error *err);
