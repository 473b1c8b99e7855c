/* The size of each dtype, and its name in every format. */
#pragma once

#include "core/base/element.h"
#include "core/base/error.h"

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
