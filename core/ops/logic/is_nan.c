#include "core/op/elementwise.h"

#include <math.h>

TD_ELEMENTWISE(
    is_nan, PREDICATE, FLOATS, TD_GIVES(isnan(a) != 0), NULL, ("The values."), .name = "IsNaN",
    .summary = "Tells which elements are NaN.",
    .details =
        "JSON's `null` is read as NaN, so with Where this fills missing values. A ragged input keeps its lengths.",
    .reference = "ONNX `IsNaN`, `numpy.isnan`.", .example = "{\"inputs\":{\"x\":[1.5,null,3]}}");
