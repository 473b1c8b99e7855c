/* The size of each dtype, and its name in every format. */
#pragma once

#include "core/base/element.h"
#include "core/base/error.h"

typedef struct {
    const char *name, *safetensors_name, *protocol_name;
    char numpy_kind; /* 0 if NumPy lacks the dtype */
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

/* Writes an integer as an element of an integer or bool dtype. False, with nothing written, if it does not fit. */
static inline bool td_integer_store(td_dtype dtype, bool negative, uint64_t magnitude, void *element) {
    size_t size = td_dtype_size(dtype);
    bool is_signed = td_dtype_in(dtype, TD_SIGNED);
    uint64_t highest = dtype == TD_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size + is_signed);
    uint64_t most_negative = is_signed ? highest + 1 : 0;
    if (magnitude > (negative ? most_negative : highest)) return false;
    uint64_t bits = negative ? -magnitude : magnitude;
    if (size == sizeof bits)
        memcpy(element, &bits, sizeof bits); /* the usual case, with no call */
    else
        memcpy(element, &bits, size);
    return true;
}
