/* Floor, Ceil and Round. SSE2 has no instruction for them, so the portable loops make them of additions. */
#define TD_WITH_AVX512
#include "core/op/elementwise.h"

/* From `all_whole` up to twice that, floats are 1 apart: so adding it rounds to a whole number, half to even. */
#define DEFINE_ROUNDING(Float, suffix, all_whole)                                                                      \
    TD_INLINE Float nearest_##Float(Float value) {                                                                     \
        Float magnitude = fabs##suffix(value);                                                                         \
        Float shift = magnitude < (all_whole) ? (all_whole) : 0;                                                       \
        return copysign##suffix((magnitude + shift) - shift, value);                                                   \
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

/* `function` is the C library's, which is one instruction in every other set. */
#define ROUNDING(id, by_additions, function, ...)                                                                      \
    TD_DEFINE_LOOPS(id##_added, UNARY, FLOATS, TD_GIVES(by_additions))                                                 \
    TD_DEFINE_LOOPS(id##_direct, UNARY, FLOATS, TD_GIVES(TD_SINGLE_OR_DOUBLE(function##f, function)(a)))               \
    static td_status id##_run(td_call *call) {                                                                         \
        static td_loop_table added = TD_LOOP_TABLE(id##_added, FLOATS), direct = TD_LOOP_TABLE(id##_direct, FLOATS);   \
        bool is_portable = td_isa_selected() == TD_ISA_PORTABLE;                                                       \
        return td_broadcast_run(call, (td_map){td_loop_for(is_portable ? added : direct, call->in[0]->dtype)});        \
    }                                                                                                                  \
    const td_op td_op_##id = {__VA_ARGS__, TD_SIGNATURE_UNARY(TD_FLOATS, "The values."), .run = id##_run}

ROUNDING(floor, BELOW(a), floor, .name = "Floor", .summary = "Rounds each element down to a whole number.",
         .details = DETAILS, .reference = "ONNX `Floor` and `numpy.floor`, bit for bit.",
         .example = "{\"inputs\":{\"x\":[-1.5,0.5,2.7]}}");

ROUNDING(ceil, -BELOW(-a), ceil, .name = "Ceil", .summary = "Rounds each element up to a whole number.",
         .details = DETAILS, .reference = "ONNX `Ceil` and `numpy.ceil`, bit for bit.",
         .example = "{\"inputs\":{\"x\":[-1.5,0.5,2.7]}}");

ROUNDING(round, NEAREST(a), rint, .name = "Round",
         .summary = "Rounds each element to the nearest whole number, and a half to the even one.", .details = DETAILS,
         .reference = "ONNX `Round` and `numpy.rint`, bit for bit.", .example = "{\"inputs\":{\"x\":[-1.5,0.5,2.7]}}");
