/* Floor, Ceil and Round. SSE2 has no instruction for them, so they are made of additions, which vectorise anywhere. */
#include "core/op/elementwise.h"

/* From `all_whole` up to twice that, floats are 1 apart: so adding it rounds to a whole number, half to even. */
#define DEFINE_ROUNDING(Float, suffix, all_whole)                                                                      \
    TD_INLINE Float nearest_##Float(Float value) {                                                                     \
        Float magnitude = fabs##suffix(value);                                                                         \
        Float rounded = magnitude < (all_whole) ? (magnitude + (all_whole)) - (all_whole) : magnitude;                 \
        return copysign##suffix(rounded, value);                                                                       \
    }                                                                                                                  \
    TD_INLINE Float below_##Float(Float value) {                                                                       \
        Float nearest = nearest_##Float(value);                                                                        \
        return nearest > value ? nearest - 1 : nearest;                                                                \
    }
DEFINE_ROUNDING(float, f, 0x1p23F)
DEFINE_ROUNDING(double, , 0x1p52)

#define NEAREST TD_SINGLE_OR_DOUBLE(nearest_float, nearest_double)
#define BELOW TD_SINGLE_OR_DOUBLE(below_float, below_double)
#define DETAILS "The result is a float with the sign of `x`, even if it is zero. " TD_UNARY_DETAILS

TD_ELEMENTWISE(floor, UNARY, FLOATS, TD_GIVES(BELOW(a)), NULL, ("The values."), .name = "Floor",
               .summary = "Rounds each element down to a whole number.", .details = DETAILS,
               .reference = "ONNX `Floor` and `numpy.floor`, bit for bit.",
               .example = "{\"inputs\":{\"x\":[-1.5,0.5,2.7]}}");

TD_ELEMENTWISE(ceil, UNARY, FLOATS, TD_GIVES(-BELOW(-a)), NULL, ("The values."), .name = "Ceil",
               .summary = "Rounds each element up to a whole number.", .details = DETAILS,
               .reference = "ONNX `Ceil` and `numpy.ceil`, bit for bit.",
               .example = "{\"inputs\":{\"x\":[-1.5,0.5,2.7]}}");

TD_ELEMENTWISE(round, UNARY, FLOATS, TD_GIVES(NEAREST(a)), NULL, ("The values."), .name = "Round",
               .summary = "Rounds each element to the nearest whole number, and a half to the even one.",
               .details = DETAILS, .reference = "ONNX `Round` and `numpy.rint`, bit for bit.",
               .example = "{\"inputs\":{\"x\":[-1.5,0.5,2.7]}}");
