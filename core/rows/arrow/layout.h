/* What an Arrow format string says of an array's buffers and of their meaning. */
#pragma once

#include "core/rows/arrow/abi.h"
#include "core/rows/arrow/period.h"
#include "core/tensor/tensor.h"
#include "core/tensor/time_scale.h"

typedef enum {
    TD_ARROW_UNREADABLE,
    TD_ARROW_NULL,
    TD_ARROW_BOOL,
    TD_ARROW_NUMBER, /* times too */
    TD_ARROW_DECIMAL,
    TD_ARROW_TEXT, /* or binary, here and below */
    TD_ARROW_TEXT_VIEW,
    TD_ARROW_FIXED_TEXT,
    TD_ARROW_LIST,
    TD_ARROW_LIST_VIEW,
    TD_ARROW_FIXED_LIST,
    TD_ARROW_STRUCT,
} td_arrow_kind;

/* What an extension type makes of a single value. */
typedef enum { TD_ARROW_AS_STORED, TD_ARROW_UUID, TD_ARROW_BYTE_BOOL, TD_ARROW_PERIOD } td_arrow_meaning;

/* The axes of a tensor that is stored as one fixed list, in their logical order. */
typedef struct {
    int rank;
    int64_t size, shape[TD_MAX_RANK], strides[TD_MAX_RANK];
    bool is_permuted;
} td_arrow_tensor;

typedef struct {
    td_arrow_kind kind;
    size_t width;        /* the bytes of a value or of an offset; the items of a fixed list */
    td_dtype dtype;      /* of a number */
    td_time_scale times; /* that a number counts */
    int scale;           /* a decimal's digits after the point */
    bool is_unsigned;    /* of a decimal */
    td_arrow_meaning meaning;
    td_period period;
    const td_arrow_tensor *tensor; /* if the fixed list is only one axis of this; else NULL */
    int axis;
} td_arrow_layout;

static inline bool td_arrow_is_list(td_arrow_layout layout) {
    return layout.kind == TD_ARROW_LIST || layout.kind == TD_ARROW_LIST_VIEW || layout.kind == TD_ARROW_FIXED_LIST;
}

/* Refuses a type that cannot be read, and an array that lacks the buffers or children of its type. */
td_status td_arrow_check(const struct ArrowSchema *schema, const struct ArrowArray *array, const td_place *place,
                         td_arrow_layout *layout, td_error *err);

td_status td_arrow_fail_malformed(const td_place *place, const char *problem, td_error *err);
