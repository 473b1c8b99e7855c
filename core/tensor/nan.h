#pragma once

#include "core/base/bfloat.h"
#include "core/base/dtype.h"

#include <math.h>

/* One element that is NaN; NULL if the dtype is no float. */
static inline const void *td_nan_element(td_dtype dtype) {
    static const uint16_t half = 0x7E00, bfloat = TD_BFLOAT_NAN;
    static const float single = NAN;
    static const double wide = NAN;
    switch (dtype) {
    case TD_FLOAT16: return &half;
    case TD_BFLOAT16: return &bfloat;
    case TD_FLOAT32: return &single;
    case TD_FLOAT64: return &wide;
    default: return NULL;
    }
}
