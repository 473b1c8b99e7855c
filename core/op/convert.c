#define TD_WITH_AVX512
#include "core/op/convert.h"

#include "core/base/double_bits.h"
#include "core/kernels/truncate.h"

#include <math.h>

enum { TILE = 2048 }; /* elements, which stay in the first-level cache between the range check and the conversion */

/* AVX2 has no such conversion. Each half becomes the fraction of a power of two, which is then taken off exactly, so
 * only the last sum rounds. Flipping the top bit of a signed integer adds 2^63, which is taken off too. */
TD_INLINE double long_to_double(uint64_t bits, bool is_signed) {
    uint64_t upper = (bits ^ (uint64_t)is_signed << 63) >> 32;
    double high = td_double_from_bits(td_double_bits(0x1p84) | upper);
    double low = td_double_from_bits(td_double_bits(0x1p52) | (bits & UINT32_MAX));
    return (high - (0x1p84 + 0x1p52 + (is_signed ? 0x1p63 : 0))) + low;
}

#define integer_to_double(a)                                                                                           \
    _Generic((a), int64_t                                                                                              \
             : long_to_double((uint64_t)(a), true), uint64_t                                                           \
             : long_to_double((uint64_t)(a), false), default                                                           \
             : (double)(a))

// NOLINTBEGIN(bugprone-macro-parentheses)
/* An integer dtype holds the whole part of what is above least - 1 and below `end`. Both `least` and `end` are zero or
 * powers of two, which every float type has; least - 1 would round, but value - least is exact near the limit. */
#define DEFINE_MISFIT(name, ...)                                                                                       \
    TD_INLINE bool misfits_##name(td_value_##name value, td_dtype dtype, size_t bytes) {                               \
        bool is_signed = td_dtype_in(dtype, TD_SIGNED);                                                                \
        td_value_##name half_range = (td_value_##name)(1ULL << (8 * bytes - 1));                                       \
        td_value_##name least = is_signed ? -half_range : 0;                                                           \
        td_value_##name end = is_signed ? half_range : 2 * half_range;                                                 \
        return !((value - least > -1) & (value < end));                                                                \
    }

#define DEFINE_CAST(to, from, rule) TD_DEFINE_LOOP(from##_to_##to, to, from, absent, absent, rule)
#define PLAIN_CAST(to, dtype, from) DEFINE_CAST(to, from, TD_GIVES(a))
#define TRUTH_CAST(to, dtype, from) DEFINE_CAST(to, from, TD_GIVES(a != 0))
/* float32 holds every integer that float16 does not overflow on, so this rounds once. */
#define HALF_CAST(from) DEFINE_CAST(float16, from, TD_GIVES((float)a))
/* Adding makes a signalling NaN quiet, as the processor's own conversions do. */
#define QUIET_CAST(to, dtype, from) DEFINE_CAST(to, from, TD_GIVES(isnan(a) ? a + a : a))

#define CHECKED_CAST(to, dtype, from)                                                                                  \
    DEFINE_CAST(to, from, TD_GIVES_UNLESS(a, misfits_##from(a, dtype, sizeof(td_stored_##to))))

/* Integers wrap, so the loop to an unsigned dtype serves its signed twin too. */
#define CASTS_FROM_INTEGER(from)                                                                                       \
    TD_FOR_BOOLS(TRUTH_CAST, from)                                                                                     \
    TD_FOR_UNSIGNED(PLAIN_CAST, from)                                                                                  \
    HALF_CAST(from)                                                                                                    \
    PLAIN_CAST(float32, , from)                                                                                        \
    DEFINE_CAST(float64, from, TD_GIVES(integer_to_double(a)))                                                         \
    PLAIN_CAST(bfloat16, , from)                                                                                       \
    static td_loop_table from_##from = {[TD_BFLOAT16] = TD_BY_ISA(from##_to_bfloat16),                                 \
                                        TD_FOR_BOOLS(TD_BY_DTYPE_AND_ISA, from##_to)                                   \
                                            TD_FOR_UNSIGNED(TD_BY_DTYPE_AND_ISA, from##_to)                            \
                                                TD_FOR_FLOATS(TD_BY_DTYPE_AND_ISA, from##_to)};

#define CASTS_FROM_FLOAT(from, NARROW_CAST)                                                                            \
    NARROW_CAST(float16, , from)                                                                                       \
    NARROW_CAST(float32, , from)                                                                                       \
    TD_FOR_BOOLS(TRUTH_CAST, from)                                                                                     \
    TD_FOR_INTEGERS(CHECKED_CAST, from)                                                                                \
    PLAIN_CAST(float64, , from)                                                                                        \
    PLAIN_CAST(bfloat16, , from)                                                                                       \
    static td_loop_table from_##from = {[TD_BFLOAT16] = TD_BY_ISA(from##_to_bfloat16),                                 \
                                        TD_FOR_NUMBERS_AND_BOOLS(TD_BY_DTYPE_AND_ISA, from##_to)};
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_FLOATS(DEFINE_MISFIT, )
DEFINE_MISFIT(bfloat16, )

/* Written out, since a TD_FOR_ list cannot be used inside itself. */
CASTS_FROM_INTEGER(int8)
CASTS_FROM_INTEGER(int16)
CASTS_FROM_INTEGER(int32)
CASTS_FROM_INTEGER(int64)
CASTS_FROM_INTEGER(uint8)
CASTS_FROM_INTEGER(uint16)
CASTS_FROM_INTEGER(uint32)
CASTS_FROM_INTEGER(uint64)
CASTS_FROM_FLOAT(float16, QUIET_CAST)
CASTS_FROM_FLOAT(float32, QUIET_CAST)
CASTS_FROM_FLOAT(float64, PLAIN_CAST)
CASTS_FROM_FLOAT(bfloat16, PLAIN_CAST)

static td_dtype unsigned_twin(td_dtype dtype) {
    switch (dtype) {
    case TD_INT8: return TD_UINT8;
    case TD_INT16: return TD_UINT16;
    case TD_INT32: return TD_UINT32;
    case TD_INT64: return TD_UINT64;
    default: return dtype;
    }
}

td_loop *td_cast_loop(td_dtype from, td_dtype to) {
    static td_loop *const(*const by_source[TD_DTYPE_COUNT])[TD_ISA_COUNT] = {
        [TD_BOOL] = from_uint8, [TD_BFLOAT16] = from_bfloat16, TD_FOR_NUMBERS(TD_BY_DTYPE, from)};
    return td_loop_for(by_source[from], td_dtype_in(from, TD_ANY_FLOAT) ? to : unsigned_twin(to));
}

td_status td_call_convert(td_call *call, size_t input, td_dtype dtype, td_tensor *converted) {
    const td_tensor *x = call->in[input];
    *converted = *x;
    if (x->dtype == dtype) return TD_OK;
    converted->dtype = dtype;
    size_t from_width = td_dtype_size(x->dtype), to_width = td_dtype_size(dtype);
    bool wraps = !td_dtype_in(x->dtype, TD_ANY_FLOAT) && td_dtype_in(dtype, TD_INTEGERS);
    if (wraps && from_width == to_width) return TD_OK; /* the bits stay as they are */
    TD_TRY(td_call_alloc(call, converted));

    /* No conversion takes longer than the bytes that it reads and writes are charged for. */
    size_t total = td_tensor_count(x);
    td_loop *loop = td_cast_loop(x->dtype, dtype);
    for (size_t done = 0; done < total; done += TILE) {
        size_t count = total - done < TILE ? total - done : TILE;
        const char *values = (const char *)x->data + done * from_width;
        char *results = (char *)converted->data + done * to_width;
        bool is_done = td_try_truncate(results, dtype, values, x->dtype, count);
        size_t fitting = is_done ? count : loop(results, values, values, values, count, false);
        if (fitting < count)
            return td_fail_element(call, input, done + fitting, "does not fit %s", td_dtype_name(dtype));
        TD_TRY(td_call_progress(call, count * (from_width + to_width)));
    }
    return TD_OK;
}
