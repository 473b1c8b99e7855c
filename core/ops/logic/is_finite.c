#include "core/op/elementwise.h"
#include "core/ops/logic/comparison.h"

#include <math.h>

TD_DEFINE_PREDICATES(is_finite, isfinite(a) != 0)
TD_ELEMENTWISE_OF_LOOPS(is_finite, PREDICATE, FLOATS, NULL, ("The values."), .name = "IsFinite",
                        .summary = "Tells which elements are neither NaN nor infinite.", .details = TD_UNARY_DETAILS,
                        .reference = "`numpy.isfinite`.",
                        .example = "{\"inputs\":{\"x\":{\"dtype\":\"float64\",\"data\":[1.5,\"NaN\",\"Infinity\"]}}}");
