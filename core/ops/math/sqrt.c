#define TD_WITH_AVX512
#include "core/op/elementwise.h"

TD_ELEMENTWISE(sqrt, UNARY, FLOATS, TD_GIVES(TD_SINGLE_OR_DOUBLE(sqrtf(a), sqrt(a))), NULL, ("The values."),
               .name = "Sqrt", .summary = "Takes the square root of each element.",
               .details = "A negative number gives NaN. " TD_UNARY_DETAILS,
               .reference = "ONNX `Sqrt` and `numpy.sqrt`, bit for bit.", .example = "{\"inputs\":{\"x\":[0,2,6.25]}}",
               .cost = 1);
