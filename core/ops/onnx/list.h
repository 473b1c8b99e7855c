/* This folder's part of the registry, in the order of the listing. */
#pragma once

// clang-format off
#define TD_ONNX_OPERATORS(X) \
    X(add) \
    X(sub) \
    X(mul) \
    X(div) \
    X(mod) \
    X(log) \
    X(clip) \
    X(cast) \
    X(is_nan) \
    X(equal) \
    X(where) \
    X(concat) \
    X(reshape) \
    X(shape) \
    X(expand) \
    X(slice) \
    X(gather) \
    X(one_hot)
// clang-format on
