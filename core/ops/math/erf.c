#include "core/ops/math/transcendental.h"

TD_TRANSCENDENTAL(erf, UNARY, erf(a), ("The values."), .name = "Erf",
                  .summary = "Takes the error function of each element.", .details = TD_UNARY_DETAILS,
                  .reference = "ONNX `Erf` and `scipy.special.erf`" TD_WITHIN_ULPS(1),
                  .example = "{\"inputs\":{\"x\":[0,0.5,-2]}}", .cost = 20);
