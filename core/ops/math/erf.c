#include "core/ops/math/transcendental.h"

TD_TRANSCENDENTAL(
    erf, UNARY, erf(a), ("The values."), .name = "Erf", .summary = "Takes the error function of each element.",
    .details = TD_UNARY_DETAILS,
    .reference =
        "ONNX `Erf` and `scipy.special.erf`, within 4 ulp of SciPy's. In float64 it is glibc's, as `math.erf` is.",
    .example = "{\"inputs\":{\"x\":[0,0.5,-2]}}", .cost = 20);
