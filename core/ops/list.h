/* Every operator, by subject and in the order of the listing. Each is `const td_op td_op_NAME`, in its subject's
 * folder. */
#pragma once

// clang-format off
/* core/ops/shape */
#define TD_SHAPE_OPERATORS(X) \
    X(transpose) \
    X(stack) \
    X(concat) \
    X(reshape) \
    X(squeeze) \
    X(unsqueeze) \
    X(shape) \
    X(expand) \
    X(tile) \
    X(pad) \
    X(identity) \
    X(slice) \
    X(gather) \
    X(gather_elements) \
    X(given_tensor_fill) \
    X(given_tensor_int_fill) \
    X(given_tensor_int16_fill) \
    X(given_tensor_int64_fill) \
    X(given_tensor_double_fill) \
    X(given_tensor_bool_fill) \
    X(given_tensor_string_fill)

/* core/ops/math */
#define TD_MATH_OPERATORS(X) \
    X(add) \
    X(sub) \
    X(mul) \
    X(div) \
    X(mod) \
    X(pow) \
    X(min) \
    X(max) \
    X(abs) \
    X(neg) \
    X(sign) \
    X(floor) \
    X(ceil) \
    X(round) \
    X(sqrt) \
    X(exp) \
    X(expm1) \
    X(log) \
    X(log1p) \
    X(log2) \
    X(log10) \
    X(sin) \
    X(cos) \
    X(tan) \
    X(asin) \
    X(acos) \
    X(atan) \
    X(atan2) \
    X(tanh) \
    X(sigmoid) \
    X(erf) \
    X(ndtri) \
    X(interp) \
    X(spline_basis) \
    X(clip) \
    X(cast) \
    X(standardize)

/* core/ops/logic */
#define TD_LOGIC_OPERATORS(X) \
    X(is_nan) \
    X(is_inf) \
    X(is_finite) \
    X(equal) \
    X(less) \
    X(less_or_equal) \
    X(greater) \
    X(greater_or_equal) \
    X(logical_not) \
    X(logical_and) \
    X(logical_or) \
    X(logical_xor) \
    X(bitwise_not) \
    X(bitwise_and) \
    X(bitwise_or) \
    X(bitwise_xor) \
    X(bit_shift) \
    X(assert) \
    X(where)

/* core/ops/reduce */
#define TD_REDUCE_OPERATORS(X) \
    X(reduce_sum) \
    X(reduce_prod) \
    X(reduce_mean) \
    X(reduce_min) \
    X(reduce_max) \
    X(arg_max) \
    X(arg_min) \
    X(cum_sum) \
    X(mat_mul) \
    X(sparse_mat_mul) \
    X(distances) \
    X(top_k) \
    X(softmax) \
    X(log_softmax) \
    X(sequence_softmax) \
    X(pairwise_coupling) \
    X(normalize)

/* core/ops/categorical */
#define TD_CATEGORICAL_OPERATORS(X) \
    X(hash_bucket) \
    X(hashed_cross) \
    X(feature_hash) \
    X(catboost_counters) \
    X(bucketize) \
    X(lookup) \
    X(multi_hot) \
    X(one_hot)

/* core/ops/sequence */
#define TD_SEQUENCE_OPERATORS(X) \
    X(lengths_pad) \
    X(sequence_expand_as) \
    X(sequence_pad) \
    X(sequence_unpad) \
    X(sequence_to_dense) \
    X(sequence_pool) \
    X(sequence_group_pool) \
    X(sequence_scan) \
    X(sequence_rolling) \
    X(sequence_shift) \
    X(sequence_windows) \
    X(sequence_range) \
    X(sequence_length) \
    X(sequence_filter) \
    X(sequence_arg_sort) \
    X(sequence_gather) \
    X(sequence_distinct) \
    X(sequence_slice) \
    X(sequence_concat) \
    X(sequence_count)

/* core/ops/text */
#define TD_TEXT_OPERATORS(X) \
    X(tokenize) \
    X(string_strip) \
    X(parse_number) \
    X(as_string) \
    X(string_case) \
    X(unicode_normalize) \
    X(string_length) \
    X(string_concat) \
    X(string_find) \
    X(string_join) \
    X(ngrams) \
    X(char_ngrams) \
    X(regex_full_match) \
    X(regex_find_all) \
    X(regex_replace) \
    X(regex_extract) \
    X(substring) \
    X(url_decode) \
    X(json_extract) \
    X(geohash)

/* core/ops/time */
#define TD_TIME_OPERATORS(X) \
    X(parse_time) \
    X(time_part) \
    X(format_time)

/* core/ops/model */
#define TD_MODEL_OPERATORS(X) \
    X(tree_ensemble)

#define TD_OPERATORS(X) \
    TD_SHAPE_OPERATORS(X) \
    TD_MATH_OPERATORS(X) \
    TD_LOGIC_OPERATORS(X) \
    TD_REDUCE_OPERATORS(X) \
    TD_CATEGORICAL_OPERATORS(X) \
    TD_SEQUENCE_OPERATORS(X) \
    TD_TEXT_OPERATORS(X) \
    TD_TIME_OPERATORS(X) \
    TD_MODEL_OPERATORS(X)
// clang-format on
