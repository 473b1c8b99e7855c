/* Abs, Neg and Sign. */
#define TD_WITH_AVX512
#include "core/op/elementwise.h"

/* 1 or 0 in the type of `a`. As an int, it would have vectors of 64 bits narrowed and widened again. */
#define ONE_IF(condition) ((__typeof__(a))(condition))

/* Abs and Neg change only the sign bit, so they take float16 as its bits. */
TD_DEFINE_LOOP(abs_float16, TD_FORM_UNARY(uint16), TD_GIVES(a & ~TD_HALF_SIGN))
TD_DEFINE_LOOP(abs_float32, TD_FORM_UNARY(float32), TD_GIVES(fabsf(a)))
TD_DEFINE_LOOP(abs_float64, TD_FORM_UNARY(float64), TD_GIVES(fabs(a)))
/* With no branch, as signs are often unpredictable: flipping every bit and adding 1 negates. */
TD_DEFINE_LOOPS(abs, UNARY, SIGNED, TD_GIVES((TD_WRAPPING(a) ^ -ONE_IF(a < 0)) + ONE_IF(a < 0)))
TD_DEFINE_LOOPS(abs, UNARY, UNSIGNED, TD_GIVES(a))

TD_ELEMENTWISE_OF_LOOPS(abs, UNARY, NUMBERS, NULL, ("The values."), .name = "Abs", .arithmetic = TD_WRAPS_IF_LARGE,
                        .summary = "Takes the absolute value of each element.",
                        .details = "Integers wrap, so the least one stays negative. " TD_UNARY_DETAILS,
                        .reference = "ONNX `Abs` and `numpy.abs`, bit for bit.",
                        .example = "{\"inputs\":{\"x\":[-2.5,0,3]}}");

TD_DEFINE_LOOP(neg_float16, TD_FORM_UNARY(uint16), TD_GIVES(a ^ TD_HALF_SIGN))
TD_DEFINE_LOOP(neg_float32, TD_FORM_UNARY(float32), TD_GIVES(-a))
TD_DEFINE_LOOP(neg_float64, TD_FORM_UNARY(float64), TD_GIVES(-a))
TD_DEFINE_LOOPS(neg, UNARY, INTEGERS, TD_GIVES(-TD_WRAPPING(a)))

TD_ELEMENTWISE_OF_LOOPS(neg, UNARY, NUMBERS, NULL, ("The values."), .name = "Neg", .arithmetic = TD_WRAPS_IF_LARGE,
                        .summary = "Negates each element.",
                        .details = "Integers wrap, unsigned ones too. " TD_UNARY_DETAILS,
                        .reference = "ONNX `Neg` and `numpy.negative`, bit for bit.",
                        .example = "{\"inputs\":{\"x\":[-2.5,0,3]}}");

TD_DEFINE_LOOPS(sign, UNARY, FLOATS,
                TD_GIVES(isnan(a) ? a
                         : a == 0 ? 0
                                  : TD_SINGLE_OR_DOUBLE(copysignf(1, a), copysign(1, a))))
TD_DEFINE_LOOPS(sign, UNARY, SIGNED, TD_GIVES(ONE_IF(a > 0) - ONE_IF(a < 0)))
TD_DEFINE_LOOPS(sign, UNARY, UNSIGNED, TD_GIVES(a != 0))

TD_ELEMENTWISE_OF_LOOPS(sign, UNARY, NUMBERS, NULL, ("The values."), .name = "Sign",
                        .summary = "Gives -1, 0 or 1 for the sign of each element.",
                        .details = "NaN passes through, and -0.0 gives 0.0. " TD_UNARY_DETAILS,
                        .reference = "ONNX `Sign` and `numpy.sign`, bit for bit.",
                        .example = "{\"inputs\":{\"x\":[-2.5,0,3]}}");
