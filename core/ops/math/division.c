/* Div and Mod. */
#define TD_WITH_AVX512
#include "core/op/elementwise.h"
#include "core/op/review.h"
#include "core/ops/math/reciprocal.h"

#include <math.h>

enum { X0, X1 };
enum { FMOD };

#define DIVIDEND "The dividend."
#define DIVISOR "The divisor, of the same dtype."

/* In float64, whose division vectorises. A quotient that is not whole is at least 1/|b| from one that is, a part in
 * 2^31 of itself or more, and rounding moves it by a part in 2^53: so it truncates to the right integer. */
static inline int32_t quotient_int32(int32_t a, int32_t b) {
    return (int32_t)((double)a / b);
}

static inline uint32_t quotient_uint32(uint32_t a, uint32_t b) {
    return a / b;
}

/* Many processors divide 32 bits several times faster than 64. */
static inline bool both_fit_uint32(uint64_t a, uint64_t b) {
    return (a | b) <= UINT32_MAX;
}

static inline uint64_t quotient_uint64(uint64_t a, uint64_t b) {
    return both_fit_uint32(a, b) ? (uint32_t)a / (uint32_t)b : a / b;
}

static inline int64_t quotient_int64(int64_t a, int64_t b) {
    return both_fit_uint32((uint64_t)a, (uint64_t)b) ? (int64_t)((uint32_t)a / (uint32_t)b) : a / b;
}

/* Of two integers, towards zero. The dtypes of 8 and 16 bits go as int32. */
#define QUOTIENT(a, b)                                                                                                 \
    _Generic(a, uint32_t                                                                                               \
             : quotient_uint32, uint64_t                                                                               \
             : quotient_uint64, int64_t                                                                                \
             : quotient_int64, default                                                                                 \
             : quotient_int32)(a, b)
#define LEAST(a)                                                                                                       \
    _Generic(a, int8_t : INT8_MIN, int16_t : INT16_MIN, int32_t : INT32_MIN, int64_t : INT64_MIN, default : 0)

/* With & and |, as a branch would keep the search from vectorising. `least` is 0 for an unsigned dtype. */
static inline bool has_no_quotient(int64_t a, int64_t b, int64_t least) {
    bool overflows = (least < 0) & (a == least) & (b == -1);
    return (b == 0) | overflows;
}

static td_status refuse(td_call *call, const size_t *elements) {
    if (td_integer_at(call->in[X1], elements[X1]) == 0)
        return td_fail_element(call, X1, elements[X1], "is a divisor, and integers cannot be divided by zero");
    return td_fail_element(call, X0, elements[X0], "divided by -1 does not fit %s", td_dtype_name(call->out->dtype));
}

#define DIVIDE                                                                                                         \
    TD_GIVES_UNLESS(TD_FLOAT_OR_INTEGER(a / b, QUOTIENT(a, b)),                                                        \
                    TD_FLOAT_OR_INTEGER(false, has_no_quotient(a, b, LEAST(a))))

TD_DEFINE_LOOPS(div, BINARY, NUMBERS, DIVIDE)

/* Whether there is one integer divisor, by which every dividend has a quotient. */
static bool has_one_safe_divisor(const td_call *call) {
    const td_tensor *divisors = call->in[X1];
    if (!td_dtype_in(divisors->dtype, TD_INTEGERS) || td_tensor_count(divisors) != 1) return false;
    int64_t divisor = td_integer_at(divisors, 0);
    return divisor != 0 && divisor != -1;
}

static td_status div_run(td_call *call) {
    static td_loop_table loops = TD_LOOP_TABLE(div, NUMBERS);
    td_dtype dtype = call->out->dtype;
    td_loop *loop = has_one_safe_divisor(call) ? td_reciprocal_loop(dtype) : td_loop_for(loops, dtype);
    return td_broadcast_run(call, (td_map){loop, refuse});
}

const td_op td_op_div = {
    .name = "Div",
    .arithmetic = TD_WRAPS_OR_TRUNCATES,
    .summary = "Divides one tensor by another, element by element.",
    .details = "Integers truncate towards zero; a zero divisor is an error, and so is the least integer over -1. "
               "Operands that are all bare integers are refused: declare a dtype. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Div`, and for floats `numpy.divide`, bit for bit. Inside `tf.function`, TensorFlow multiplies "
                 "by the reciprocal of a constant, which can change the last bit.",
    .example = "{\"inputs\":{\"x0\":[1.5,3,6],\"x1\":4}}",
    .refuses_bare_integers = true,
    TD_SIGNATURE_BINARY(TD_NUMBERS, DIVIDEND, DIVISOR),
    .cost = 1,
    .review = td_review_operands,
    .run = div_run,
};

/* A truncated remainder has the sign of the dividend. One by -1 is taken by 1, which gives the same 0, since the least
 * integer over -1 overflows. A floored one has the sign of the divisor: it is one divisor further where they differ. */
#define DEFINE_REMAINDERS(name)                                                                                        \
    static inline td_value_##name truncated_##name(td_value_##name a, td_value_##name b) {                             \
        td_value_##name divisor = b == -1 ? 1 : b;                                                                     \
        return a - quotient_##name(a, divisor) * divisor;                                                              \
    }                                                                                                                  \
    static inline td_value_##name floored_##name(td_value_##name a, td_value_##name b) {                               \
        td_value_##name rest = truncated_##name(a, b);                                                                 \
        bool signs_differ = (rest != 0) & ((rest ^ b) < 0);                                                            \
        td_value_##name mask = signs_differ ? -1 : 0;                                                                  \
        return rest + (b & mask);                                                                                      \
    }
DEFINE_REMAINDERS(int32)
DEFINE_REMAINDERS(int64)
#define SIGNED_REMAINDER(kind)                                                                                         \
    TD_GIVES_UNLESS(_Generic(a, int64_t : kind##_int64, default : kind##_int32)(a, b), b == 0)

/* fmod, but quick where the divisor has at most 24 significant bits and the quotient 29. Their product is then exact,
 * so the quotient has not been rounded up to a whole number, and the difference is exact too. */
static inline double truncated(double a, double b) {
    enum { QUOTIENT_LIMIT = 1 << 29 };
    uint64_t bits;
    memcpy(&bits, &b, sizeof bits);
    double quotient = a / b;
    if (bits % QUOTIENT_LIMIT != 0 || !(fabs(quotient) < QUOTIENT_LIMIT) || isinf(b)) return fmod(a, b);
    return copysign(a - (int32_t)quotient * b, a);
}

/* Also right for float32, since a sum of two rounds the same through float64. */
static inline double floored(double a, double b) {
    double rest = truncated(a, b);
    if (rest == 0) return copysign(0, b);
    bool signs_differ = (rest < 0) != (b < 0);
    return signs_differ ? rest + b : rest;
}

TD_DEFINE_LOOPS(flooring, BINARY, UNSIGNED, TD_GIVES_UNLESS(a - QUOTIENT(a, b) * b, b == 0))
TD_DEFINE_LOOPS(flooring, BINARY, SIGNED, SIGNED_REMAINDER(floored))
TD_DEFINE_LOOPS(flooring, BINARY, FLOATS, TD_GIVES(TD_SINGLE_OR_DOUBLE((float)floored(a, b), floored(a, b))))
TD_DEFINE_LOOPS(truncating, BINARY, SIGNED, SIGNED_REMAINDER(truncated))
TD_DEFINE_LOOPS(truncating, BINARY, FLOATS, TD_GIVES(TD_SINGLE_OR_DOUBLE((float)truncated(a, b), truncated(a, b))))

static td_status mod_run(td_call *call) {
    static td_loop_table flooring = TD_LOOP_TABLE(flooring, NUMBERS);
    static td_loop_table truncating = {TD_FOR_SIGNED(TD_BY_DTYPE_AND_ISA, truncating)
                                           TD_FOR_FLOATS(TD_BY_DTYPE_AND_ISA, truncating)};
    td_dtype dtype = call->out->dtype;
    bool truncates = call->args[FMOD].integer && !td_dtype_in(dtype, TD_UNSIGNED);
    td_map map = {td_loop_for(truncates ? truncating : flooring, dtype), refuse};
    /* fmod takes a turn for each bit between its operands' exponents, so at worst microseconds; the polls
     * catch that. */
    if (td_dtype_in(dtype, TD_FLOATS)) map.extra_cost = 60;
    return td_broadcast_run(call, map);
}

const td_op td_op_mod = {
    .name = "Mod",
    .summary = "Gives the remainder of a division, element by element.",
    .details = "The result has the sign of the divisor, as with Python's `%`. A zero divisor is an error for integers "
               "and gives NaN for floats. The least integer mod -1 is 0. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Mod`; `numpy.mod`, or with `fmod` `numpy.fmod`, bit for bit.",
    .example = "{\"inputs\":{\"x0\":[[7,-7],[12,5]],\"x1\":[3,5]}}",
    TD_SIGNATURE_BINARY(TD_NUMBERS, DIVIDEND, DIVISOR),
    .args = (const td_arg_spec[]){{"fmod", "Take the sign of the dividend, as C does.", TD_ARG_FLAG}, {0}},
    .cost = 2,
    .run = mod_run,
};
