/* How a matrix is cut into blocks, and how each is taken through the cache. */
#pragma once

#include "core/kernels/loop_table.h"

typedef struct {
    size_t rows, columns, element_bytes;
    size_t src_pitch, dst_pitch; /* bytes from one stretch to the next; 0 for separate buffers */
    size_t tensor_bytes;         /* of all the matrices together */
} td_matrix;

/* The largest block, for the caller to give its tables and shifts. */
td_transpose_block td_choose_block(const td_matrix *matrix);
