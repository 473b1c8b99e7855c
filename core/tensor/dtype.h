/* Element types, with their names in every format. */
#pragma once

#include "core/base/error.h"

typedef enum {
    TD_BOOL, /* one byte, always 0 or 1 */
    TD_INT8,
    TD_INT16,
    TD_INT32,
    TD_INT64,
    TD_UINT8,
    TD_UINT16,
    TD_UINT32,
    TD_UINT64,
    TD_FLOAT16,
    TD_FLOAT32,
    TD_FLOAT64,
    TD_STRING, /* td_string */
    TD_DTYPE_COUNT
} td_dtype;

typedef unsigned td_dtype_set;
#define TD_ONLY(dtype) (1U << (dtype))
enum {
    TD_SIGNED = TD_ONLY(TD_INT8) | TD_ONLY(TD_INT16) | TD_ONLY(TD_INT32) | TD_ONLY(TD_INT64),
    TD_UNSIGNED = TD_ONLY(TD_UINT8) | TD_ONLY(TD_UINT16) | TD_ONLY(TD_UINT32) | TD_ONLY(TD_UINT64),
    TD_INTEGERS = TD_SIGNED | TD_UNSIGNED,
    TD_FLOATS = TD_ONLY(TD_FLOAT16) | TD_ONLY(TD_FLOAT32) | TD_ONLY(TD_FLOAT64),
    TD_NUMBERS = TD_INTEGERS | TD_FLOATS,
    TD_ANY = TD_NUMBERS | TD_ONLY(TD_BOOL) | TD_ONLY(TD_STRING),
};

typedef struct {
    const char *name, *safetensors_name, *protocol_name;
    char numpy_kind;
    size_t size;
} td_dtype_traits;

extern const td_dtype_traits td_dtypes[TD_DTYPE_COUNT];

static inline bool td_dtype_in(td_dtype dtype, td_dtype_set set) {
    return set >> dtype & 1;
}

static inline size_t td_dtype_size(td_dtype dtype) {
    return td_dtypes[dtype].size;
}

static inline const char *td_dtype_name(td_dtype dtype) {
    return td_dtypes[dtype].name;
}

td_status td_dtype_parse(td_string name, const td_place *place, td_dtype *dtype, td_error *err);
/* "an integer dtype or string" */
td_phrase td_dtype_set_text(td_dtype_set set);
