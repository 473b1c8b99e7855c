/* Min and Max. */
#define TD_WITH_AVX512
#include "core/op/elementwise.h"

/* Every comparison with NaN is false, so `choice` is already `b` where that is one. */
#define UNLESS_NAN(choice) TD_GIVES(TD_IS_NAN(a) ? a : (choice))
#define OPERANDS ("One or more tensors of one dtype.")
#define DETAILS "NaN in any operand gives NaN. Of 0.0 and -0.0, the later operand is taken. " TD_BROADCAST_DETAILS

TD_ELEMENTWISE(
    min, VARIADIC, NUMBERS, UNLESS_NAN(a < b ? a : b), NULL, OPERANDS, .name = "Min",
    .summary = "Takes the least of several tensors, element by element.", .details = DETAILS,
    .reference = "ONNX `Min` and `numpy.minimum`, bit for bit, except that they may take the other of 0.0 and -0.0.",
    .example = "{\"inputs\":{\"x0\":[1,95,40],\"x1\":90}}");

TD_ELEMENTWISE(
    max, VARIADIC, NUMBERS, UNLESS_NAN(a > b ? a : b), NULL, OPERANDS, .name = "Max",
    .summary = "Takes the greatest of several tensors, element by element.", .details = DETAILS,
    .reference = "ONNX `Max` and `numpy.maximum`, bit for bit, except that they may take the other of 0.0 and -0.0.",
    .example = "{\"inputs\":{\"x0\":[1,95,40],\"x1\":90}}");
