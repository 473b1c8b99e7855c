#include "core/op/elementwise.h"

/* Every comparison with NaN is false, so it stays. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLIP(name, Type, value_of)                                                                                     \
    static inline Type name##_raise(Type x, Type low) {                                                                \
        return value_of(x) < value_of(low) ? low : x;                                                                  \
    }                                                                                                                  \
    static inline Type name##_lower(Type x, Type high) {                                                               \
        return value_of(x) > value_of(high) ? high : x;                                                                \
    }                                                                                                                  \
    TD_KERNEL(name) {                                                                                                  \
        const Type *x = first, *low = second ? second : first, *high = third;                                          \
        if (high)                                                                                                      \
            for (size_t i = 0; i < count; i++) ((Type *)out)[i] = name##_lower(name##_raise(x[i], low[i]), high[i]);   \
        else                                                                                                           \
            for (size_t i = 0; i < count; i++) ((Type *)out)[i] = name##_raise(x[i], low[i]);                          \
        return count;                                                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define ITSELF(x) (x)

CLIP(clip_i8, int8_t, ITSELF)
CLIP(clip_i16, int16_t, ITSELF)
CLIP(clip_i32, int32_t, ITSELF)
CLIP(clip_i64, int64_t, ITSELF)
CLIP(clip_u8, uint8_t, ITSELF)
CLIP(clip_u16, uint16_t, ITSELF)
CLIP(clip_u32, uint32_t, ITSELF)
CLIP(clip_u64, uint64_t, ITSELF)
CLIP(clip_f16, uint16_t, td_half_to_float)
CLIP(clip_f32, float, ITSELF)
CLIP(clip_f64, double, ITSELF)

static td_status clip_run(td_call *call) {
    static td_elementwise *const kernels[] = {TD_INTEGER_KERNELS(clip, i), TD_FLOAT_KERNELS(clip)};
    return td_broadcast_run(call, kernels[call->out->dtype], NULL);
}

const td_op td_op_clip = {
    .name = "Clip",
    .summary = "Limits each element to a range.",
    .details = "NaN passes through, and a NaN bound limits nothing. Where `min` is above `max`, the result is `max`. "
               "A bound may be a tensor, such as one value for each column. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Clip`; `numpy.clip`, except that a NaN bound gives NaN there.",
    .example = "{\"inputs\":{\"x\":[-2,3,9],\"min\":0,\"max\":5}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", TD_NUMBERS, TD_IN_OPERAND},
                                      {"min", "The lower bound.", TD_NUMBERS, TD_IN_OPERAND | TD_IN_OPTIONAL},
                                      {"max", "The upper bound.", TD_NUMBERS, TD_IN_OPERAND | TD_IN_OPTIONAL},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`, broadcast with the bounds."}, {0}},
    .infer = td_broadcast_infer,
    .run = clip_run,
};
