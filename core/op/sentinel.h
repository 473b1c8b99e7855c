/* For a value that stands for something else, such as a mask or padding. */
#pragma once

#include "core/tensor/tensor.h"

#include <math.h>

/* `scalar` has the dtype of `tensor`, which may be any. -0.0 is 0.0, and NaN is NaN. */
static inline bool td_element_is(const td_tensor *tensor, size_t i, const td_tensor *scalar) {
    if (tensor->dtype == TD_STRING)
        return td_string_equal(((const td_string *)tensor->data)[i], *(const td_string *)scalar->data);
    if (!td_dtype_in(tensor->dtype, TD_ANY_FLOAT)) return td_integer_at(tensor, i) == td_integer_at(scalar, 0);
    double element = td_float_at(tensor, i), wanted = td_float_at(scalar, 0);
    return element == wanted || (isnan(element) && isnan(wanted));
}
