/* The loops of functions.h. This file is compiled once for each instruction set. */
#define TD_WITH_AVX512
#include "core/kernels/math/functions.h"

#include "core/kernels/math/circular.h"
#include "core/kernels/math/inverse_circular.h"
#include "core/kernels/math/normal.h"
#include "core/kernels/math/power.h"

#include <string.h>

typedef float singles __attribute__((vector_size(4 * LANES)));

/* `width` is that of a float or a double. */
TD_INLINE reals load(const char *from, size_t width) {
    reals wide;
    if (width == sizeof(double)) {
        memcpy(&wide, from, sizeof wide);
        return wide;
    }
    singles narrow;
    memcpy(&narrow, from, sizeof narrow);
#if defined(__AVX2__)
    return X86(cvtps_pd)(narrow); /* GCC would convert each half apart */
#else
    return __builtin_convertvector(narrow, reals);
#endif
}

TD_INLINE void store(char *to, reals wide, size_t width) {
    singles narrow = __builtin_convertvector(wide, singles);
    if (width == sizeof(double))
        memcpy(to, &wide, sizeof wide);
    else
        memcpy(to, &narrow, sizeof narrow);
}

/* A function on whole vectors. The second operand moves by `step` bytes for each element, which may be none. */
typedef void vector_loop(char *out, const char *first, const char *second, size_t step, size_t count);

/* A unary form may give anything for NaN, so that a gap in the data costs nothing. */
#define UNARY_VECTORS(form, width)                                                                                     \
    static void form##_vectors(char *out, const char *first, const char *second, size_t step, size_t count) {          \
        (void)second, (void)step;                                                                                      \
        for (size_t i = 0; i < count; i += LANES) {                                                                    \
            reals x = load(first + i * (width), width);                                                                \
            store(out + i * (width), pick(is_nan(x), x, form(x)), width);                                              \
        }                                                                                                              \
    }

#define BINARY_VECTORS(form, width, second_width)                                                                      \
    static void form##_vectors(char *out, const char *first, const char *second, size_t step, size_t count) {          \
        for (size_t i = 0; i < count; i += LANES) {                                                                    \
            reals a = load(first + i * (width), width), b = load(second + i * step, second_width);                     \
            store(out + i * (width), form(a, b), width);                                                               \
        }                                                                                                              \
    }

/* Fills a vector with `count` elements, and then with the last of them. */
TD_INLINE void pad(char *vector, const char *elements, size_t count, size_t width) {
    for (size_t i = 0; i < LANES; i++)
        memcpy(vector + i * width, elements + (i < count ? i : count - 1) * width, width);
}

/* `second_width` is 0 for a unary function. */
TD_INLINE size_t run_vectors(vector_loop *loop, size_t width, size_t second_width, char *out, const char *first,
                             const char *second, size_t count, bool scalars) {
    if (count == 0) return 0;
    char firsts[sizeof(reals)], seconds[sizeof(reals)], results[sizeof(reals)];
    size_t left = count % LANES, done = count - left;
    if (scalars) pad(seconds, second, 1, second_width);
    loop(out, first, scalars ? seconds : second, scalars ? 0 : second_width, done);
    if (left == 0) return count;

    pad(firsts, first + done * width, left, width);
    if (!scalars) pad(seconds, second + done * second_width, left, second_width);
    loop(results, firsts, seconds, 0, LANES);
    memcpy(out + done * width, results, left * width);
    return count;
}

/* Runs a float32 loop on float16, a piece at a time. A second operand of doubles stays as it is. */
static size_t run_halves(td_loop *loop, size_t second_width, uint16_t *out, const uint16_t *first, const void *second,
                         size_t count, bool scalars) {
    enum { PIECE = 256 };
    float firsts[PIECE], seconds[PIECE], results[PIECE];
    for (size_t done = 0; done < count; done += PIECE) {
        size_t size = count - done < PIECE ? count - done : PIECE, offset = scalars ? 0 : done;
        const void *others = seconds;
        for (size_t i = 0; i < size; i++) firsts[i] = td_half_to_float(first[done + i]);
        if (second_width == sizeof(double)) others = (const double *)second + offset;
        if (second_width == sizeof(float))
            for (size_t i = 0; i < (scalars ? 1 : size); i++)
                seconds[i] = td_half_to_float(((const uint16_t *)second)[offset + i]);
        loop(results, firsts, others, others, size, scalars);
        for (size_t i = 0; i < size; i++) out[done + i] = td_half_from_float(results[i]);
    }
    return count;
}

#define LOOP(name, runner, ...)                                                                                        \
    static size_t name(void *restrict out, const void *restrict first, const void *restrict second,                    \
                       const void *restrict third, size_t count, bool scalars) {                                       \
        (void)third;                                                                                                   \
        return runner(__VA_ARGS__, out, first, second, count, scalars);                                                \
    }

/* The widths are those of the second operand, in float32 and in float64. */
#define LOOPS(name, narrow_width, wide_width)                                                                          \
    LOOP(name##_float64, run_vectors, wide_##name##_vectors, sizeof(double), wide_width)                               \
    LOOP(name##_float32, run_vectors, narrow_##name##_vectors, sizeof(float), narrow_width)                            \
    LOOP(name##_float16, run_halves, name##_float32, narrow_width)

#define UNARY_LOOPS(name)                                                                                              \
    UNARY_VECTORS(wide_##name, sizeof(double))                                                                         \
    UNARY_VECTORS(narrow_##name, sizeof(float))                                                                        \
    LOOPS(name, 0, 0)

#define BINARY_LOOPS(name, narrow_width)                                                                               \
    BINARY_VECTORS(wide_##name, sizeof(double), sizeof(double))                                                        \
    BINARY_VECTORS(narrow_##name, sizeof(float), narrow_width)                                                         \
    LOOPS(name, narrow_width, sizeof(double))

TD_FOR_UNARY_FUNCTIONS(UNARY_LOOPS)
BINARY_LOOPS(atan2, sizeof(float))
BINARY_LOOPS(pow, sizeof(double))

#define ENTRY(name) .name = {TD_FOR_FLOATS(TD_BY_DTYPE, name)},

TD_DEFINE_VARIANT(td_functions, td_function_variants) = {TD_FOR_UNARY_FUNCTIONS(ENTRY) ENTRY(atan2) ENTRY(pow)};
