/* This folder's part of the registry, in the order of the listing. */
#pragma once

// clang-format off
#define TD_FEATURES_OPERATORS(X) \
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
    X(parse_number)
// clang-format on
