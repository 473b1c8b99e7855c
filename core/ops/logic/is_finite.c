#include "core/op/elementwise.h"

#include <math.h>

TD_ELEMENTWISE(is_finite, PREDICATE, FLOATS, TD_GIVES(isfinite(a) != 0), NULL, ("The values."), .name = "IsFinite",
               .summary = "Tells which elements are neither NaN nor infinite.", .details = TD_UNARY_DETAILS,
               .reference = "`numpy.isfinite`.",
               .example = "{\"inputs\":{\"x\":{\"dtype\":\"float64\",\"data\":[1.5,\"NaN\",\"Infinity\"]}}}");
