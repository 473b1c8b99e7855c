/* Makes the loops of an element-wise function from an expression of its operands `a`, `b` and `c`. */
#pragma once

#include "core/base/element.h"
#include "core/kernels/isa.h"

#include <math.h>

enum { TD_MAX_OPERANDS = 3 };

/* Computes `count` results from as many contiguous elements of each operand. For an operand that the function lacks,
 * pass `first` again. With `scalars`, the operands after the first are one element each, which serves every result.
 * Returns `count`, or the position of the first element that it refuses. */
typedef size_t td_loop(void *restrict out, const void *restrict first, const void *restrict second,
                       const void *restrict third, size_t count, bool scalars);

typedef td_loop *const td_loop_table[TD_DTYPE_COUNT][TD_ISA_COUNT];

static inline td_loop *td_loop_for(td_loop_table loops, td_dtype dtype) {
    return loops[dtype][td_isa_selected()];
}

/* A form gives the dtypes of the result, `a`, `b` and `c` when the function runs on dtype T. */
#define TD_FORM_UNARY(T) T, T, absent, absent
#define TD_FORM_PREDICATE(T) boolean, T, absent, absent
#define TD_FORM_BINARY(T) T, T, T, absent
#define TD_FORM_VARIADIC(T) T, T, T, absent
#define TD_FORM_COMPARISON(T) boolean, T, T, absent
#define TD_FORM_TERNARY(T) T, T, T, T

TD_PLAIN_ELEMENT(absent, char) /* the C type of no dtype */

/* A rule says what each element gives. There are two kinds: */
#define TD_GIVES(value) (value, false)
/* `value` is never computed for operands that are `refused`, so it may trap on them. */
#define TD_GIVES_UNLESS(value, refused) (value, refused)

/* For a rule's expressions: one for floats and another for the rest. */
#define TD_FLOAT_OR_INTEGER(of_floats, of_integers)                                                                    \
    _Generic(a, float : (of_floats), double : (of_floats), default : (of_integers))
/* One for float16 and float32, and another for float64. */
#define TD_SINGLE_OR_DOUBLE(of_singles, of_doubles) _Generic(a, float : (of_singles), double : (of_doubles))
/* A float as it is, and an integer as an unsigned one that C does not promote, so that arithmetic on it wraps. */
#define TD_WRAPPING(x)                                                                                                 \
    _Generic((x), float : (x), double : (x), int64_t : (uint64_t)(x), uint64_t : (x), default : (uint32_t)(x))

/* As isnan, which takes no integers. */
#define TD_IS_NAN(x) isnan(_Generic((x), double : (x), default : (float)(x)))

/* `b`, or a zero if `a` is a NaN. Given two NaNs, a processor answers with the first; but a compiler may swap the
 * operands of + and *, and does so in some loops only. With this as the second operand, the answer is always `a`.
 * The zero takes the sign of `b` so that `b` is always read. Else AVX-512 masks its load, which then waits for `a`. */
#define TD_YIELDING_TO_NAN(b, a) (TD_IS_NAN(a) ? TD_ZERO_SIGNED_AS(b) : (b))
#define TD_ZERO_SIGNED_AS(x) _Generic((x), double : copysign(0, (double)(x)), default : copysignf(0, (float)(x)))

/* Defines the loops of `rule` for each dtype of a set, such as FLOATS, in a form, such as BINARY. */
#define TD_DEFINE_LOOPS(prefix, form, set, rule) TD_FOR_##set(TD_LOOP_IN_FORM, prefix, TD_FORM_##form, rule)
/* The td_loop_table of those loops. */
#define TD_LOOP_TABLE(prefix, set)                                                                                     \
    { TD_FOR_##set(TD_BY_DTYPE_AND_ISA, prefix) }
/* Defines one loop, for TD_BY_ISA(name): TD_DEFINE_LOOP(name, result dtype, three operand dtypes, rule). */
#define TD_DEFINE_LOOP(...) TD_LOOP_OF_RULE(TD_FOR_EACH_ISA, __VA_ARGS__)

/* The same for a rule that cannot vectorise, such as a call of libm: one loop serves every instruction set. It is
 * called `name`, so TD_BY_DTYPE lists those of a set. */
#define TD_DEFINE_SERIAL_LOOPS(prefix, form, set, rule)                                                                \
    TD_FOR_##set(TD_SERIAL_LOOP_IN_FORM, prefix, TD_FORM_##form, rule)
#define TD_DEFINE_SERIAL_LOOP(...) TD_LOOP_OF_RULE(TD_FOR_ANY_ISA, __VA_ARGS__)

/* The rest is how. TD_DEFINE_LOOPS(div, BINARY, SIGNED, TD_GIVES_UNLESS(a / b, b == 0)) becomes, for int8 and likewise
 * for each other dtype of the set,
 *
 *     TD_LOOP(TD_FOR_EACH_ISA, div_int8, int8, int8, int8, absent, a / b, b == 0)
 *                                        `------- the form ------'  `- the rule -'
 * which defines
 *
 *     div_int8_value(in, i)              loads a and b of element i, and gives a / b
 *     div_int8_is_refused(in, i)         the same for b == 0
 *     div_int8_passes(out, in, count)    the passes over all elements, which inline those two
 *     div_int8_portable, div_int8_avx2   a td_loop for each instruction set, which inlines the passes
 *
 * A form and a rule each arrive as one argument. The preprocessor splits an argument at its commas only when it is
 * passed on to another macro, which is all that TD_LOOP_OF_RULE and TD_APPLY are for. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_LOOP_IN_FORM(name, dtype, prefix, form, rule) TD_DEFINE_LOOP(prefix##_##name, form(name), rule)
#define TD_SERIAL_LOOP_IN_FORM(name, dtype, prefix, form, rule) TD_DEFINE_SERIAL_LOOP(prefix##_##name, form(name), rule)
#define TD_FOR_ANY_ISA(X, name, ...) X(name, PORTABLE, __VA_ARGS__)

#define TD_SPREAD(...) __VA_ARGS__
#define TD_APPLY(macro, ...) macro(__VA_ARGS__)
#define TD_LOOP_OF_RULE(for_isas, name, Out, A, B, C, rule)                                                            \
    TD_APPLY(TD_LOOP, for_isas, name, Out, A, B, C, TD_SPREAD rule)

#define TD_LOOP(for_isas, name, Out, A, B, C, value, refused)                                                          \
    TD_AT_ELEMENT(name##_value, td_stored_##Out, A, B, C, td_store_##Out(value))                                       \
    TD_AT_ELEMENT(name##_is_refused, int, A, B, C, refused)                                                            \
    TD_PASSES(name, td_stored_##Out)                                                                                   \
    for_isas(TD_LOOP_FOR_ISA, name, name, __builtin_types_compatible_p(td_stored_##B, td_stored_absent))

typedef struct {
    const void *first, *second, *third;
    size_t step; /* through the second and third for each result: 1, or 0 for scalars */
} td_operands;

/* A function that gives `expression` for result i. */
#define TD_AT_ELEMENT(function, Result, A, B, C, expression)                                                           \
    TD_INLINE Result function(td_operands in, size_t i) {                                                              \
        __attribute__((unused)) td_value_##A a = td_load_##A(((const td_stored_##A *)in.first)[i]);                    \
        __attribute__((unused)) td_value_##B b = td_load_##B(((const td_stored_##B *)in.second)[i * in.step]);         \
        __attribute__((unused)) td_value_##C c = td_load_##C(((const td_stored_##C *)in.third)[i * in.step]);          \
        return expression;                                                                                             \
    }

/* A loop with an exit does not vectorise. So the first pass only notes whether any element is refused, and a slow one
 * then finds which. For a rule that refuses nothing, both compile to nothing. */
#define TD_PASSES(name, Stored)                                                                                        \
    TD_INLINE size_t name##_passes(Stored *out, td_operands in, size_t count) {                                        \
        int any_refused = 0;                                                                                           \
        for (size_t i = 0; i < count; i++) any_refused |= name##_is_refused(in, i);                                    \
        for (size_t i = 0; any_refused && i < count; i++)                                                              \
            if (name##_is_refused(in, i)) return i;                                                                    \
        for (size_t i = 0; i < count; i++) out[i] = name##_value(in, i);                                               \
        return count;                                                                                                  \
    }

/* Each call has a constant step, so scalars stay in registers. */
#define TD_LOOP_FOR_ISA(function, isa, name, is_unary)                                                                 \
    TD_TARGET(isa)                                                                                                     \
    static size_t function(void *restrict out, const void *restrict first, const void *restrict second,                \
                           const void *restrict third, size_t count, bool scalars) {                                   \
        if ((is_unary) || scalars) return name##_passes(out, (td_operands){first, second, third, .step = 0}, count);   \
        return name##_passes(out, (td_operands){first, second, third, .step = 1}, count);                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
