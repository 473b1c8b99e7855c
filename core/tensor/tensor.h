/* A contiguous row-major view that owns nothing. */
#pragma once

#include "core/base/dtype.h"
#include "core/base/inline.h"
#include "core/kernels/kernels.h"
#include "core/memory/arena.h"

/* Only in a type: the rank and sizes of a pipeline's input or of a step's output may depend on the request. */
enum { TD_UNKNOWN_RANK = -1, TD_UNKNOWN_SIZE = -1 };

/* A ragged tensor is `batch` sequences of rows: `rank` and `shape` describe the rows of all of them, concatenated.
 * A shape has passed td_tensor_check_size, so no product of its extents and the element size can overflow. */
typedef struct {
    td_dtype dtype;
    int rank;
    int64_t shape[TD_MAX_RANK];
    bool ragged;
    bool gives_rank; /* only in a type: see td_call_shape_rank */
    int64_t batch;
    const int64_t *offsets; /* batch + 1 row indices, rising from 0 to shape[0] */
    void *data;             /* aligned for the dtype; never NULL, even if empty, except in a type */
} td_tensor;

/* A type is what is known of a tensor before a run: its dtype and `ragged`, and perhaps its rank and some sizes. It
 * has no data and no offsets, so the functions below that count or read elements do not take one. */
static inline bool td_is_type(const td_tensor *tensor) {
    return !tensor->data;
}

/* A type with every size unknown. */
static inline td_tensor td_type(td_dtype dtype, int rank, bool ragged) {
    td_tensor type = {.dtype = dtype, .rank = rank, .ragged = ragged};
    for (int axis = 0; axis < TD_MAX_RANK; axis++) type.shape[axis] = TD_UNKNOWN_SIZE;
    if (ragged) type.batch = TD_UNKNOWN_SIZE;
    return type;
}

/* The product of shape[first..last). */
static inline size_t td_extent(const td_tensor *tensor, int first, int last) {
    size_t product = 1;
    for (int axis = first; axis < last; axis++) product *= (size_t)tensor->shape[axis];
    return product;
}

static inline size_t td_tensor_count(const td_tensor *tensor) {
    return td_extent(tensor, 0, tensor->rank);
}

static inline size_t td_tensor_bytes(const td_tensor *tensor) {
    return td_tensor_count(tensor) * td_dtype_size(tensor->dtype);
}

static inline size_t td_row_bytes(const td_tensor *tensor) {
    return td_extent(tensor, 1, tensor->rank) * td_dtype_size(tensor->dtype);
}

/* The size of the first axis as users see it: the sequences, if ragged. The rank is not 0. */
static inline int64_t td_row_count(const td_tensor *tensor) {
    return tensor->ragged ? tensor->batch : tensor->shape[0];
}

static inline int64_t td_sequence_length(const td_tensor *tensor, int64_t sequence) {
    return tensor->offsets[sequence + 1] - tensor->offsets[sequence];
}

/* An element of an integer or bool tensor. A uint64 past INT64_MAX keeps its bits. */
static inline int64_t td_integer_at(const td_tensor *tensor, size_t i) {
    switch (tensor->dtype) {
    case TD_INT8: return ((const int8_t *)tensor->data)[i];
    case TD_INT16: return ((const int16_t *)tensor->data)[i];
    case TD_INT32: return ((const int32_t *)tensor->data)[i];
    case TD_BOOL:
    case TD_UINT8: return ((const uint8_t *)tensor->data)[i];
    case TD_UINT16: return ((const uint16_t *)tensor->data)[i];
    case TD_UINT32: return ((const uint32_t *)tensor->data)[i];
    default: return ((const int64_t *)tensor->data)[i];
    }
}

/* The same for sizes and indices: a uint64 past INT64_MAX stays too large, and never turns negative. */
static inline int64_t td_index_at(const td_tensor *tensor, size_t i) {
    int64_t value = td_integer_at(tensor, i);
    return value < 0 && tensor->dtype == TD_UINT64 ? INT64_MAX : value;
}

/* The value of one element of a float dtype. */
static inline double td_float_of(td_dtype dtype, const void *element) {
    if (dtype == TD_FLOAT64) return *(const double *)element;
    if (dtype == TD_FLOAT32) return *(const float *)element;
    uint16_t bits = *(const uint16_t *)element;
    return dtype == TD_FLOAT16 ? td_half_to_float(bits) : td_bfloat_to_float(bits);
}

static inline double td_float_at(const td_tensor *tensor, size_t i) {
    return td_float_of(tensor->dtype, (const char *)tensor->data + i * td_dtype_size(tensor->dtype));
}

bool td_same_shape(const td_tensor *a, const td_tensor *b);
/* The size with elements of `width` bytes, for a shape that is not checked yet; UINT64_MAX if that overflows. */
uint64_t td_tensor_size_if(const td_tensor *tensor, size_t width);
/* Refuses a shape whose extents other than zero multiply past any memory. */
td_status td_tensor_check_size(const td_tensor *tensor, const td_arena *arena, td_error *err);
/* Checks the size, and sets `data`. */
td_status td_tensor_alloc(td_tensor *tensor, td_arena *arena, td_error *err);
/* The total size of a string tensor's text; 0 for other dtypes. */
uint64_t td_text_bytes(const td_tensor *tensor);

/* The shape as users see it, [B,-1,...] if ragged. Returns its rank. */
int td_nested_shape(const td_tensor *tensor, int64_t extents[TD_MAX_RANK + 1]);

/* With `ragged`, the second extent shows as -1. */
td_phrase td_extents_text(const int64_t *extents, int rank, bool ragged);
/* For messages: "[2,3]", or "[2,-1,3]" if ragged; and one element, quoted if it is a string. */
td_phrase td_shape_text(const td_tensor *tensor);
td_phrase td_element_text(const td_tensor *tensor, size_t i);
/* The row, or if ragged the sequence, that holds element i. */
int64_t td_row_of(const td_tensor *tensor, size_t i);
