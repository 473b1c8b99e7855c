/* Every operator, in the order of the listing. Each is `const td_op td_op_NAME`, in the folder of its subject. */
#pragma once

// clang-format off
#define TD_OPERATORS(X) \
    X(transpose) \
    X(stack) \
    X(lengths_pad) \
    X(sequence_expand_as) \
    X(given_tensor_fill) \
    X(given_tensor_int_fill) \
    X(given_tensor_int16_fill) \
    X(given_tensor_int64_fill) \
    X(given_tensor_double_fill) \
    X(given_tensor_bool_fill) \
    X(given_tensor_string_fill) \
    X(hash_bucket) \
    X(hashed_cross) \
    X(feature_hash) \
    X(bucketize) \
    X(lookup) \
    X(multi_hot) \
    X(standardize) \
    X(sequence_pad) \
    X(sequence_unpad) \
    X(sequence_pool) \
    X(tokenize) \
    X(string_strip) \
    X(parse_number) \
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
