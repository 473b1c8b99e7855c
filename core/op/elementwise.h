/* What the element-by-element operators have in common. */
#pragma once

#include "core/base/half.h"
#include "core/op/broadcast.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_KERNEL(name)                                                                                                \
    static size_t name(void *restrict out, const void *restrict first, const void *restrict second,                    \
                       __attribute__((unused)) const void *restrict third, size_t count)

/* A kernel that computes `expression` of `a` and `b`. */
#define TD_BINARY(name, In, Out, expression)                                                                           \
    TD_KERNEL(name) {                                                                                                  \
        for (size_t i = 0; i < count; i++) {                                                                           \
            In a = ((const In *)first)[i], b = ((const In *)second)[i];                                                \
            ((Out *)out)[i] = (Out)(expression);                                                                       \
        }                                                                                                              \
        return count;                                                                                                  \
    }

/* The same for name_f16, name_f32 and name_f64. As in NumPy, float16 is computed in float32 and rounded again. */
#define TD_BINARY_FLOATS(name, single, wide)                                                                           \
    static inline float name##_single(float a, float b) {                                                              \
        return single;                                                                                                 \
    }                                                                                                                  \
    TD_BINARY(name##_f16, uint16_t, uint16_t,                                                                          \
              td_half_from_double(name##_single(td_half_to_float(a), td_half_to_float(b))))                            \
    TD_BINARY(name##_f32, float, float, name##_single(a, b))                                                           \
    TD_BINARY(name##_f64, double, double, wide)
// NOLINTEND(bugprone-macro-parentheses)

/* Parts of a table of kernels by dtype. The signed dtypes use the `sign` kernels: i, or u where the bits are alike. */
#define TD_INTEGER_KERNELS(name, sign)                                                                                 \
    [TD_INT8] = name##_##sign##8, [TD_INT16] = name##_##sign##16, [TD_INT32] = name##_##sign##32,                      \
    [TD_INT64] = name##_##sign##64, [TD_UINT8] = name##_u8, [TD_UINT16] = name##_u16, [TD_UINT32] = name##_u32,        \
    [TD_UINT64] = name##_u64
#define TD_FLOAT_KERNELS(name) [TD_FLOAT16] = name##_f16, [TD_FLOAT32] = name##_f32, [TD_FLOAT64] = name##_f64

#define TD_BROADCAST_DETAILS                                                                                           \
    "Shapes broadcast as in NumPy. A ragged operand keeps its lengths; the others must have the same lengths, or "     \
    "broadcast over its trailing dimensions."

enum { TD_IN_OPERAND = TD_IN_SHARED | TD_IN_RAGGED };
