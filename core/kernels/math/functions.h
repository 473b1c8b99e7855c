/* The transcendental functions, as loops that give the same bits on every processor. None calls libm, which picks its
 * code by the processor.
 *
 * Each has two forms, on vectors of doubles. The wide one, for float64, carries its leading terms as pairs and rounds
 * once at the end. The narrow one is good to about 38 bits, and is then rounded to float32. float16 is rounded from
 * that. So nearly every result is the correctly rounded one, but for float64's sigmoid, erf and ndtri, which round at
 * each step. A form may take a longer way when some lane needs it, but no lane's result depends on its neighbours. A
 * NaN operand is passed on, and any other NaN is the positive one. */
#pragma once

#include "core/kernels/map.h"

// clang-format off
#define TD_FOR_UNARY_FUNCTIONS(X) \
    X(exp) X(expm1) X(tanh) X(sigmoid) X(log) X(log1p) X(log2) X(log10) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) \
    X(erf) X(ndtri)
// clang-format on

/* Indexed by a float dtype. */
typedef td_loop *td_function_loops[TD_DTYPE_COUNT];

#define TD_FUNCTION_FIELD(name) td_function_loops name;

typedef struct {
    TD_FOR_UNARY_FUNCTIONS(TD_FUNCTION_FIELD)
    td_function_loops atan2;
    td_function_loops pow; /* its exponents are float64, whatever the dtype */
} td_functions;

extern const td_functions *const td_function_variants[TD_ISA_COUNT];

static inline const td_functions *td_selected_functions(void) {
    return td_function_variants[td_isa_selected()];
}
