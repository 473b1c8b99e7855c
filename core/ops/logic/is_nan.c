#include "core/op/elementwise.h"
#include "core/ops/logic/comparison.h"

#include <math.h>

TD_DEFINE_PREDICATES(is_nan, isnan(a) != 0)
TD_ELEMENTWISE_OF_LOOPS(
    is_nan, PREDICATE, FLOATS, NULL, ("The values."), .name = "IsNaN", .summary = "Tells which elements are NaN.",
    .details =
        "JSON's `null` is read as NaN, so with Where this fills missing values. A ragged input keeps its lengths.",
    .reference = "ONNX `IsNaN`, `numpy.isnan`.", .example = "{\"inputs\":{\"x\":[1.5,null,3]}}");
