/* Operations on the bits of integers, which are in two's complement. */
#include "core/op/elementwise.h"

#define OPERANDS ("The left operand.", "The right operand.")

TD_ELEMENTWISE(bitwise_not, UNARY, INTEGERS, TD_GIVES(~a), NULL, ("The integers."), .name = "BitwiseNot",
               .summary = "Flips every bit of each integer.", .details = TD_UNARY_DETAILS,
               .reference = "ONNX `BitwiseNot`, `numpy.invert`.", .example = "{\"inputs\":{\"x\":[0,5,-1]}}");

TD_ELEMENTWISE(bitwise_and, BINARY, INTEGERS, TD_GIVES((a & b)), NULL, OPERANDS, .name = "BitwiseAnd",
               .summary = "Keeps the bits that are set in both of two integers.", .details = TD_BROADCAST_DETAILS,
               .reference = "ONNX `BitwiseAnd`, `numpy.bitwise_and`.",
               .example = "{\"inputs\":{\"x0\":[12,5,-1],\"x1\":6}}");

TD_ELEMENTWISE(bitwise_or, BINARY, INTEGERS, TD_GIVES((a | b)), NULL, OPERANDS, .name = "BitwiseOr",
               .summary = "Keeps the bits that are set in at least one of two integers.",
               .details = TD_BROADCAST_DETAILS, .reference = "ONNX `BitwiseOr`, `numpy.bitwise_or`.",
               .example = "{\"inputs\":{\"x0\":[12,5,-1],\"x1\":6}}");

TD_ELEMENTWISE(bitwise_xor, BINARY, INTEGERS, TD_GIVES((a ^ b)), NULL, OPERANDS, .name = "BitwiseXor",
               .summary = "Keeps the bits that are set in exactly one of two integers.",
               .details = TD_BROADCAST_DETAILS, .reference = "ONNX `BitwiseXor`, `numpy.bitwise_xor`.",
               .example = "{\"inputs\":{\"x0\":[12,5,-1],\"x1\":6}}");

enum { X0, X1 };
enum { DIRECTION };
enum { LEFT, RIGHT };
static const char *const directions[] = {[LEFT] = "left", [RIGHT] = "right", NULL};

/* C leaves a shift by the width or more undefined. */
#define WIDTH ((int)(8 * sizeof a))
#define IS_WITHIN_WIDTH (b < WIDTH)
#define SHIFTED_LEFT (IS_WITHIN_WIDTH ? TD_WRAPPING(a) << (b & (WIDTH - 1)) : 0)
#define SHIFTED_RIGHT (IS_WITHIN_WIDTH ? a >> (b & (WIDTH - 1)) : a >> (WIDTH - 1) >> 1)

TD_DEFINE_LOOPS(left, BINARY, SIGNED, TD_GIVES_UNLESS(SHIFTED_LEFT, b < 0))
TD_DEFINE_LOOPS(left, BINARY, UNSIGNED, TD_GIVES(SHIFTED_LEFT))
TD_DEFINE_LOOPS(right, BINARY, SIGNED, TD_GIVES_UNLESS(SHIFTED_RIGHT, b < 0))
TD_DEFINE_LOOPS(right, BINARY, UNSIGNED, TD_GIVES(SHIFTED_RIGHT))

static td_status refuse_count(td_call *call, const size_t *elements) {
    return td_fail_element(call, X1, elements[X1], "is a negative count of bits; give the other direction");
}

static td_status bit_shift_run(td_call *call) {
    static td_loop_table loops[] = {[LEFT] = TD_LOOP_TABLE(left, INTEGERS), [RIGHT] = TD_LOOP_TABLE(right, INTEGERS)};
    td_loop *loop = td_loop_for(loops[call->args[DIRECTION].integer], call->out->dtype);
    return td_broadcast_run(call, (td_map){loop, refuse_count});
}

const td_op td_op_bit_shift = {
    .name = "BitShift",
    .summary = "Shifts the bits of each integer left or right.",
    .details =
        "Bits that leave the dtype are lost, and a right shift keeps the sign: a count of the width or more gives "
        "0, or -1 for a negative integer shifted right. A negative count is an error. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `BitShift`, `numpy.left_shift` and `numpy.right_shift`, which accept a negative count.",
    .example = "{\"args\":{\"direction\":\"right\"},\"inputs\":{\"x0\":[12,5,-8],\"x1\":2}}",
    TD_SIGNATURE_BINARY(TD_INTEGERS, "The integers.", "By how many bits."),
    .args = (const td_arg_spec[]){{"direction", "Left multiplies by 2 for each bit, and right divides.", TD_ARG_CHOICE,
                                   TD_ARG_REQUIRED, .choices = directions},
                                  {0}},
    .run = bit_shift_run,
};
