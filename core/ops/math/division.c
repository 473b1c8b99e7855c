/* Div and Mod. */
#include "core/op/elementwise.h"

#include <math.h>

enum { X0, X1 };
enum { FMOD };

/* A quotient of 32-bit integers never rounds to a wrong integer in float64, whose division vectorises. */
static inline int32_t quotient_i32(int32_t a, int32_t b) {
    return (int32_t)((double)a / b);
}

static inline uint32_t quotient_u32(uint32_t a, uint32_t b) {
    return a / b;
}

/* Many processors divide 32 bits several times faster than 64. */
static inline uint64_t quotient_u64(uint64_t a, uint64_t b) {
    return (a | b) >> 32 ? a / b : (uint32_t)a / (uint32_t)b;
}

static inline int64_t quotient_i64(int64_t a, int64_t b) {
    return ((uint64_t)a | (uint64_t)b) >> 32 ? a / b : (int64_t)((uint32_t)a / (uint32_t)b);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
/* Looks for a refused pair first, so that neither loop has an exit to keep it from vectorising. */
#define CHECKED(name, Type, refused, expression)                                                                       \
    static inline int name##_refuses(__attribute__((unused)) Type a, Type b) {                                         \
        return refused;                                                                                                \
    }                                                                                                                  \
    TD_BINARY(name##_unchecked, Type, Type, expression)                                                                \
    TD_KERNEL(name) {                                                                                                  \
        const Type *a = first, *b = second;                                                                            \
        int any = 0;                                                                                                   \
        for (size_t i = 0; i < count; i++) any |= name##_refuses(a[i], b[i]);                                          \
        for (size_t i = 0; any && i < count; i++)                                                                      \
            if (name##_refuses(a[i], b[i])) return i;                                                                  \
        return name##_unchecked(out, first, second, NULL, count);                                                      \
    }

/* A remainder by -1 is taken by 1, since the least integer over -1 overflows. */
#define SIGNED(bits, Type, quotient)                                                                                   \
    static inline Type truncated_##bits(Type a, Type b) {                                                              \
        Type divisor = (Type)(b == -1 ? 1 : b);                                                                        \
        return (Type)(a - quotient(a, divisor) * divisor);                                                             \
    }                                                                                                                  \
    static inline Type floored_##bits(Type a, Type b) {                                                                \
        Type rest = truncated_##bits(a, b);                                                                            \
        return (Type)(rest + (b & -(Type)((rest != 0) & ((rest ^ b) < 0))));                                           \
    }                                                                                                                  \
    CHECKED(div_i##bits, Type, (b == 0) | ((a == INT##bits##_MIN) & (b == -1)), quotient(a, b))                        \
    CHECKED(fmod_i##bits, Type, b == 0, truncated_##bits(a, b))                                                        \
    CHECKED(mod_i##bits, Type, b == 0, floored_##bits(a, b))

#define UNSIGNED(bits, Type, quotient)                                                                                 \
    CHECKED(div_u##bits, Type, b == 0, quotient(a, b))                                                                 \
    CHECKED(mod_u##bits, Type, b == 0, a - quotient(a, b) * b)
// NOLINTEND(bugprone-macro-parentheses)

SIGNED(8, int8_t, quotient_i32)
SIGNED(16, int16_t, quotient_i32)
SIGNED(32, int32_t, quotient_i32)
SIGNED(64, int64_t, quotient_i64)
UNSIGNED(8, uint8_t, quotient_i32)
UNSIGNED(16, uint16_t, quotient_i32)
UNSIGNED(32, uint32_t, quotient_u32)
UNSIGNED(64, uint64_t, quotient_u64)

/* Also right for float32, since a sum of two rounds the same through float64. */
static inline double floored(double a, double b) {
    double rest = fmod(a, b);
    if (rest == 0) return copysign(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

TD_BINARY_FLOATS(div, a / b, a / b)
TD_BINARY_FLOATS(fmod, fmodf(a, b), fmod(a, b))
TD_BINARY_FLOATS(mod, (float)floored(a, b), floored(a, b))

static td_status refuse(td_call *call, const size_t *elements) {
    if (td_integer_at(call->in[X1], elements[X1]) == 0)
        return td_fail_element(call, X1, elements[X1], "is a divisor, and integers cannot be divided by zero");
    return td_fail_element(call, X0, elements[X0],
                           td_phrase_of("divided by -1 does not fit %s", td_dtype_name(call->out->dtype)).text);
}

static td_status div_run(td_call *call) {
    static td_elementwise *const kernels[] = {TD_INTEGER_KERNELS(div, i), TD_FLOAT_KERNELS(div)};
    return td_broadcast_run(call, kernels[call->out->dtype], refuse);
}

static td_status mod_run(td_call *call) {
    static td_elementwise *const flooring[] = {TD_INTEGER_KERNELS(mod, i), TD_FLOAT_KERNELS(mod)};
    static td_elementwise *const truncating[] = {[TD_INT8] = fmod_i8,
                                                 [TD_INT16] = fmod_i16,
                                                 [TD_INT32] = fmod_i32,
                                                 [TD_INT64] = fmod_i64,
                                                 TD_FLOAT_KERNELS(fmod)};
    td_dtype dtype = call->out->dtype;
    bool truncates = call->args[FMOD].integer && !td_dtype_in(dtype, TD_UNSIGNED);
    return td_broadcast_run(call, truncates ? truncating[dtype] : flooring[dtype], refuse);
}

static const td_input_spec operands[] = {{"x0", "The dividend.", TD_NUMBERS, TD_IN_OPERAND},
                                         {"x1", "The divisor, of the same dtype.", TD_NUMBERS, TD_IN_OPERAND},
                                         {0}};
static const td_output_spec result[] = {{"output", "The broadcast shape, in the operands' dtype."}, {0}};

const td_op td_op_div = {
    .name = "Div",
    .summary = "Divides one tensor by another, element by element.",
    .details = "Integers truncate towards zero; a zero divisor is an error, and so is the least integer over -1. "
               "Operands that are all bare integers are refused: declare a dtype. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Div`, and for floats `numpy.divide`, bit for bit. Inside `tf.function`, TensorFlow multiplies "
                 "by the reciprocal of a constant, which can change the last bit.",
    .example = "{\"inputs\":{\"x0\":[1.5,3,6],\"x1\":4}}",
    .inputs = operands,
    .outputs = result,
    .refuses_bare_integers = true,
    .infer = td_broadcast_infer,
    .run = div_run,
};

const td_op td_op_mod = {
    .name = "Mod",
    .summary = "Gives the remainder of a division, element by element.",
    .details = "The result has the sign of the divisor, as with Python's `%`. A zero divisor is an error for integers "
               "and gives NaN for floats. The least integer mod -1 is 0. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Mod`; `numpy.mod`, or with `fmod` `numpy.fmod`, bit for bit.",
    .example = "{\"inputs\":{\"x0\":[[7,-7],[12,5]],\"x1\":[3,5]}}",
    .inputs = operands,
    .args = (const td_arg_spec[]){{"fmod", "Take the sign of the dividend, as C does.", TD_ARG_FLAG}, {0}},
    .outputs = result,
    .infer = td_broadcast_infer,
    .run = mod_run,
};
