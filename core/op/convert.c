#include "core/op/convert.h"

#include "core/base/half.h"

#include <math.h>

/* Values pass, a chunk at a time, through the one of int64, uint64 and float64 that holds them exactly. */
enum { CHUNK = 512 };

typedef union {
    int64_t integers[CHUNK];
    double floats[CHUNK];
} chunk;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH(To, From, expression)                                                                                     \
    for (size_t i = 0; i < count; i++) {                                                                               \
        From value = ((const From *)src)[i];                                                                           \
        ((To *)dst)[i] = (To)(expression);                                                                             \
    }                                                                                                                  \
    break

/* `Whole` holds the integer part of any value that got past the range check. */
#define NARROW(name, From, Whole)                                                                                      \
    static void name(void *restrict dst, td_dtype dtype, const void *restrict src, size_t count) {                     \
        switch (dtype) {                                                                                               \
        case TD_BOOL: EACH(uint8_t, From, value != 0);                                                                 \
        case TD_INT8:                                                                                                  \
        case TD_UINT8: EACH(uint8_t, From, (Whole)value);                                                              \
        case TD_INT16:                                                                                                 \
        case TD_UINT16: EACH(uint16_t, From, (Whole)value);                                                            \
        case TD_INT32:                                                                                                 \
        case TD_UINT32: EACH(uint32_t, From, (Whole)value);                                                            \
        case TD_INT64: EACH(int64_t, From, value);                                                                     \
        case TD_UINT64: EACH(uint64_t, From, value);                                                                   \
        case TD_FLOAT16: EACH(uint16_t, From, td_half_from_double((double)value));                                     \
        case TD_FLOAT32: EACH(float, From, value);                                                                     \
        default: EACH(double, From, value);                                                                            \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

NARROW(narrow_signed, int64_t, int64_t)
NARROW(narrow_unsigned, uint64_t, uint64_t)
NARROW(narrow_floats, double, int64_t)

static const void *widen(chunk *restrict dst, td_dtype dtype, const void *restrict src, size_t count) {
    switch (dtype) {
    case TD_BOOL:
    case TD_UINT8: EACH(int64_t, uint8_t, value);
    case TD_INT8: EACH(int64_t, int8_t, value);
    case TD_INT16: EACH(int64_t, int16_t, value);
    case TD_UINT16: EACH(int64_t, uint16_t, value);
    case TD_INT32: EACH(int64_t, int32_t, value);
    case TD_UINT32: EACH(int64_t, uint32_t, value);
    case TD_FLOAT16: EACH(double, uint16_t, td_half_to_float(value));
    case TD_FLOAT32: EACH(double, float, value);
    default: return src;
    }
    return dst;
}

/* How many values, from the first on, have an integer part that `dtype` holds. */
static size_t count_fitting(const double *values, size_t count, td_dtype dtype) {
    bool is_signed = td_dtype_in(dtype, TD_SIGNED);
    double end = ldexp(1, (int)td_dtype_size(dtype) * 8 - is_signed), least = is_signed ? -end : 0;
    size_t i = 0;
    while (i < count && values[i] - least > -1 && values[i] < end) i++; /* least - 1 would round for int64 */
    return i;
}

td_status td_call_convert(td_call *call, size_t input, td_dtype dtype, td_tensor *converted) {
    const td_tensor *x = call->in[input];
    *converted = *x;
    if (x->dtype == dtype) return TD_OK;
    converted->dtype = dtype;
    size_t from_width = td_dtype_size(x->dtype), to_width = td_dtype_size(dtype);
    bool from_float = td_dtype_in(x->dtype, TD_FLOATS), to_integer = td_dtype_in(dtype, TD_INTEGERS);
    if (!from_float && to_integer && from_width == to_width) return TD_OK; /* wrapping keeps the bits */
    TD_TRY(td_call_alloc(call, converted));

    chunk room;
    for (size_t done = 0, total = td_tensor_count(x); done < total; done += CHUNK) {
        size_t count = total - done < CHUNK ? total - done : CHUNK;
        const void *wide = widen(&room, x->dtype, (const char *)x->data + done * from_width, count);
        size_t fitting = from_float && to_integer ? count_fitting(wide, count, dtype) : count;
        if (fitting < count)
            return td_fail_element(call, input, done + fitting,
                                   td_phrase_of("does not fit %s", td_dtype_name(dtype)).text);
        void *dst = (char *)converted->data + done * to_width;
        if (from_float)
            narrow_floats(dst, dtype, wide, count);
        else if (x->dtype == TD_UINT64)
            narrow_unsigned(dst, dtype, wide, count);
        else
            narrow_signed(dst, dtype, wide, count);
    }
    return TD_OK;
}
