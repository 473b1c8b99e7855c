#include "core/numbers/write.h"

#include "core/base/inline.h"
#include "core/numbers/loop_tables.h"

#include <math.h>

TD_INLINE char *write_float(char *out, double value, bool single) {
    if (isfinite(value)) return single ? td_format_float32(out, (float)value) : td_format_float64(out, value);
    return stpcpy(out, isnan(value) ? "\"NaN\"" : value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
}

TD_INLINE char *write_bool(char *out, uint8_t value) {
    static const char words[2][8] = {"false", "true"};
    memcpy(out, words[value], sizeof *words);
    return out + 5 - value;
}

char *td_write_number(char *out, td_dtype dtype, const void *values, size_t i) {
#define WRITE_CASE(name, dtype, write)                                                                                 \
    case dtype: return write(out, TD_LOAD(name, values, i));
    switch (dtype) {
        TD_FOR_SIGNED(WRITE_CASE, td_format_int64)
        TD_FOR_UNSIGNED(WRITE_CASE, td_format_uint64)
    case TD_FLOAT16: return write_float(out, TD_LOAD(float16, values, i), true);
    case TD_BFLOAT16: return write_float(out, TD_LOAD(bfloat16, values, i), true);
    case TD_FLOAT32: return write_float(out, TD_LOAD(float32, values, i), true);
    case TD_FLOAT64: return write_float(out, TD_LOAD(float64, values, i), false);
    default: return write_bool(out, TD_LOAD(boolean, values, i));
    }
}

typedef union {
    int64_t integers[TD_WRITE_BATCH];
    float floats[TD_WRITE_BATCH];
} widened;

/* For a narrow dtype. Returns the dtype that `wide` then has. */
static td_dtype widen(widened *wide, td_dtype dtype, const void *values, size_t count) {
#define WIDEN_CASE(name, dtype, member, wide_dtype)                                                                    \
    case dtype:                                                                                                        \
        for (size_t i = 0; i < count; i++) wide->member[i] = (__typeof__(*wide->member))TD_LOAD(name, values, i);      \
        return wide_dtype;
    switch (dtype) {
        TD_FOR_INTEGERS(WIDEN_CASE, integers, TD_INT64)
        WIDEN_CASE(float16, TD_FLOAT16, floats, TD_FLOAT32)
        WIDEN_CASE(bfloat16, TD_BFLOAT16, floats, TD_FLOAT32)
    default: __builtin_unreachable();
    }
}

static void write_bools(td_number_texts *texts, const uint8_t *values, size_t count, td_separator separator) {
    char *at = texts->text;
    for (size_t i = 0; i < count; i++) {
        at = write_bool(at, values[i]);
        memcpy(at, separator.bytes, sizeof separator.bytes);
        at += separator.size;
        texts->starts[i + 1] = (uint16_t)(at - texts->text);
    }
}

void td_write_numbers(td_number_texts *texts, td_dtype dtype, const void *values, size_t count,
                      const td_separator *separator) {
    td_batch_writer *const *writers = td_number_writers_by_isa[td_isa_selected()]->write;
    widened wide;
    texts->starts[0] = 0;
    if (dtype == TD_BOOL)
        write_bools(texts, values, count, *separator);
    else if (writers[dtype])
        writers[dtype](texts, values, count, separator);
    else
        writers[widen(&wide, dtype, values, count)](texts, &wide, count, separator);
}
