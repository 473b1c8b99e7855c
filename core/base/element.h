/* The dtypes, and the one way to write code for each of them.
 *
 * A dtype has a short name, such as float16. An element lies in memory as a td_stored_NAME and is computed with as a
 * td_value_NAME; td_load_NAME and td_store_NAME go between the two. So one macro serves every dtype:
 *
 *     #define DEFINE_HALVE(name, ...) \
 *         static void halve_##name(void *data) { \
 *             td_stored_##name *x = data; \
 *             *x = td_store_##name(td_load_##name(*x) / 2); \
 *         }
 *     TD_FOR_FLOATS(DEFINE_HALVE, )
 *     static void (*const halve[TD_DTYPE_COUNT])(void *) = {TD_FOR_FLOATS(TD_BY_DTYPE, halve)};
 */
#pragma once

#include "core/base/bfloat.h"
#include "core/base/half.h"
#include "core/base/text.h"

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
    TD_BFLOAT16, /* only moved and cast, so it is not among TD_FLOATS or TD_NUMBERS */
    TD_STRING,   /* td_string */
    TD_DTYPE_COUNT
} td_dtype;

typedef unsigned td_dtype_set;
#define TD_ONLY(dtype) (1U << (dtype))
enum {
    TD_SIGNED = TD_ONLY(TD_INT8) | TD_ONLY(TD_INT16) | TD_ONLY(TD_INT32) | TD_ONLY(TD_INT64),
    TD_UNSIGNED = TD_ONLY(TD_UINT8) | TD_ONLY(TD_UINT16) | TD_ONLY(TD_UINT32) | TD_ONLY(TD_UINT64),
    TD_INTEGERS = TD_SIGNED | TD_UNSIGNED,
    TD_SINGLE_OR_DOUBLE = TD_ONLY(TD_FLOAT32) | TD_ONLY(TD_FLOAT64),
    TD_FLOATS = TD_ONLY(TD_FLOAT16) | TD_SINGLE_OR_DOUBLE,
    TD_NUMBERS = TD_INTEGERS | TD_FLOATS,
    TD_BOOLS = TD_ONLY(TD_BOOL),
    TD_NUMBERS_AND_BOOLS = TD_NUMBERS | TD_BOOLS,
    TD_ANY_FLOAT = TD_FLOATS | TD_ONLY(TD_BFLOAT16), /* what has a NaN, and td_float_at reads */
    TD_ANY = TD_NUMBERS_AND_BOOLS | TD_ONLY(TD_BFLOAT16) | TD_ONLY(TD_STRING), /* for operators that only move data */
};

/* TD_FOR_SET(X, ...) is X(name, dtype, ...) for each dtype of TD_SET. */
// clang-format off
#define TD_FOR_BOOLS(X, ...) \
    X(boolean, TD_BOOL, __VA_ARGS__)
#define TD_FOR_SIGNED(X, ...) \
    X(int8, TD_INT8, __VA_ARGS__) \
    X(int16, TD_INT16, __VA_ARGS__) \
    X(int32, TD_INT32, __VA_ARGS__) \
    X(int64, TD_INT64, __VA_ARGS__)
#define TD_FOR_UNSIGNED(X, ...) \
    X(uint8, TD_UINT8, __VA_ARGS__) \
    X(uint16, TD_UINT16, __VA_ARGS__) \
    X(uint32, TD_UINT32, __VA_ARGS__) \
    X(uint64, TD_UINT64, __VA_ARGS__)
#define TD_FOR_FLOATS(X, ...) \
    X(float16, TD_FLOAT16, __VA_ARGS__) \
    X(float32, TD_FLOAT32, __VA_ARGS__) \
    X(float64, TD_FLOAT64, __VA_ARGS__)
// clang-format on
#define TD_FOR_INTEGERS(X, ...) TD_FOR_SIGNED(X, __VA_ARGS__) TD_FOR_UNSIGNED(X, __VA_ARGS__)
#define TD_FOR_NUMBERS(X, ...) TD_FOR_INTEGERS(X, __VA_ARGS__) TD_FOR_FLOATS(X, __VA_ARGS__)
#define TD_FOR_NUMBERS_AND_BOOLS(X, ...) TD_FOR_NUMBERS(X, __VA_ARGS__) TD_FOR_BOOLS(X, __VA_ARGS__)

/* An X that lists prefix_NAME in a table indexed by dtype. */
#define TD_BY_DTYPE(name, dtype, prefix) [dtype] = prefix##_##name,

/* For the dtypes that C computes with as they are stored. */
#define TD_PLAIN_ELEMENT(name, Type)                                                                                   \
    typedef Type td_stored_##name, td_value_##name;                                                                    \
    static inline td_value_##name td_load_##name(td_stored_##name stored) {                                            \
        return stored;                                                                                                 \
    }                                                                                                                  \
    static inline td_stored_##name td_store_##name(td_value_##name value) {                                            \
        return value;                                                                                                  \
    }

TD_PLAIN_ELEMENT(boolean, uint8_t)
TD_PLAIN_ELEMENT(int8, int8_t)
TD_PLAIN_ELEMENT(int16, int16_t)
TD_PLAIN_ELEMENT(int32, int32_t)
TD_PLAIN_ELEMENT(int64, int64_t)
TD_PLAIN_ELEMENT(uint8, uint8_t)
TD_PLAIN_ELEMENT(uint16, uint16_t)
TD_PLAIN_ELEMENT(uint32, uint32_t)
TD_PLAIN_ELEMENT(uint64, uint64_t)
TD_PLAIN_ELEMENT(float32, float)
TD_PLAIN_ELEMENT(float64, double)
TD_PLAIN_ELEMENT(string, td_string)

/* As in NumPy, float16 is computed in float32. Storing rounds once, from whichever type the value has. */
typedef uint16_t td_stored_float16;
typedef float td_value_float16;
#define td_load_float16(stored) td_half_to_float(stored)
#define td_store_float16(value) _Generic((value), float : td_half_from_float, default : td_half_from_double)(value)

typedef uint16_t td_stored_bfloat16;
typedef float td_value_bfloat16;
#define td_load_bfloat16(stored) td_bfloat_to_float(stored)
// clang-format off
#define td_store_bfloat16(value) \
    _Generic((value), float: td_bfloat_from_float, int64_t: td_bfloat_from_int64, uint64_t: td_bfloat_from_uint64, \
             default: td_bfloat_from_double)(value)
// clang-format on
